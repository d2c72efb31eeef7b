import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { OAuthClientInformationMixed, OAuthDiscoveryState, OAuthTokens } from '@modelcontextprotocol/client';
import { sha256 } from '../base/ids.ts';
import { attempt } from '../base/problem.ts';
import { replaceFile } from '../files/replace.ts';
import { FilesLock } from '../store/files-lock.ts';

/** Holds all that is needed to call a server as the person, and to renew that. */
export interface Login {
  /** Names the one address that its tokens go to, whatever the policy calls by the server's name later. */
  readonly url: string;
  readonly resource?: string;
  readonly discovery: OAuthDiscoveryState;
  readonly client: OAuthClientInformationMixed;
  readonly tokens: OAuthTokens;
}

/** Keeps one server's login in the project's state folder, where no tool or command can read. */
export class LoginFile {
  private readonly folder: string;
  private readonly path: string;

  constructor(stateFolder: string, server: string) {
    this.folder = join(stateFolder, 'logins', sha256(server).slice(0, 32));
    this.path = join(this.folder, 'login.json');
  }

  /** Returns the login. A damaged file counts as none, and logging in again mends it. */
  read(): Login | undefined {
    const login: Login | undefined = attempt(() => JSON.parse(readFileSync(this.path, 'utf8')));
    return login?.tokens?.access_token ? login : undefined;
  }

  /** Changes the login, one process at a time: a provider that sees a refresh token twice takes it for stolen. */
  async update(change: (current: Login | undefined) => Promise<Login | undefined>): Promise<Login | undefined> {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const lock = new FilesLock(this.folder);
    try {
      await lock.acquire();
      const next = await change(this.read());
      if (next) replaceFile(this.path, JSON.stringify(next), 0o600);
      else rmSync(this.path, { force: true });
      return next;
    } finally {
      lock.close();
    }
  }
}
