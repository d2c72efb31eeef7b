export const policy = {
  allowed_tools: [
    { name: 'fs_read', paths: ['src/**'] },
    { name: 'fs_write', paths: ['src/**'] },
  ],
};

export const write = (agent, path, content = 'x\n') =>
  agent.finish('fs_write', { path, content, purpose: 'Add a file' });

/** Calls the page's API: a POST if there is a body. */
export async function call({ origin, key }, path, body = undefined, headers = {}) {
  const response = await fetch(`${origin}/api/${path}`, {
    headers: { authorization: `Bearer ${key}`, ...headers },
    ...(body !== undefined && { method: 'POST', body: JSON.stringify(body) }),
  });
  return { status: response.status, body: await response.json().catch(() => undefined) };
}
