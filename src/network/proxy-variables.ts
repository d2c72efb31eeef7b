const LOOPBACK = 'localhost,127.0.0.1,::1';

/** Makes the variables that tell programs to use a proxy, in the spellings that they read. */
export function proxyVariables(url: string): Record<string, string> {
  return {
    http_proxy: url,
    HTTP_PROXY: url,
    https_proxy: url,
    HTTPS_PROXY: url,
    no_proxy: LOOPBACK,
    NO_PROXY: LOOPBACK,
    // Node's own `fetch` and `http` ignore the others without this.
    NODE_USE_ENV_PROXY: '1',
    // Yarn 2 and later ignores them too.
    YARN_HTTPS_PROXY: url,
  };
}
