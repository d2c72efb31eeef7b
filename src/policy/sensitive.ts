// These are deny patterns. `init` writes them into a new policy, and `policy lint` looks for them.

export const SECRET_FILES = [
  ...['.env*', 'secrets/', '*.pem', '*.key', '*.p12', '*.pfx', 'id_rsa*', 'id_ed25519*'],
  ...['.netrc', '.pypirc', 'credentials.json', '*.tfstate*'],
];

export const LOCK_FILES = ['*.lock', 'package-lock.json', 'pnpm-lock.yaml', 'go.sum'];
