// This file lists every variable that a gate reads, besides those of the table of toolchains. Codex hands a server only
// the ones that are named to it, so a variable that is missing here would silently not work there.

const names = (list: string) => list.split(/\s+/);

/** Lists the variables that commands get as they are. */
export const INHERITED_VARIABLES = names(`LANG LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES TZ USER LOGNAME
  JAVA_HOME VIRTUAL_ENV PYENV_VERSION RUSTUP_TOOLCHAIN`);

export const PROXY_VARIABLES = names('http_proxy https_proxy all_proxy no_proxy').flatMap((name) => [
  name,
  name.toUpperCase(),
]);

export const CERTIFICATE_VARIABLES = names(
  'NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT',
);

// A token never comes without the variable that says which server it is for.
const FORGES = names(`GH_TOKEN GITHUB_TOKEN GITHUB_SERVER_URL GITEA_TOKEN GITEA_URL
  GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN GH_HOST`);

/** Says where git and gh keep their settings, and how they sign in. The last is the keyring with a gh login. */
const GIT = names(`GIT_CONFIG_GLOBAL GIT_SSH GIT_SSH_COMMAND GIT_SSL_CAINFO SSH_AUTH_SOCK
  GH_CONFIG_DIR DBUS_SESSION_BUS_ADDRESS`);

export const GATE_VARIABLES = [
  ...names('DUCKGATE_STATE_DIR DUCKGATE_SANDBOX DUCKGATE_LAYER_MB DUCKGATE_HUB DUCKGATE_HUB_TOKEN'),
  ...names('XDG_STATE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME TMPDIR PWD'),
  ...[INHERITED_VARIABLES, PROXY_VARIABLES, CERTIFICATE_VARIABLES, FORGES, GIT].flat(),
];
