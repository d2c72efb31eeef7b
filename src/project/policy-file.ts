import { isUtf8 } from 'node:buffer';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { errorCode } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import { contentFor } from '../files/edit.ts';
import { type Decoded, decodeText } from '../files/encoding.ts';
import { replaceFile } from '../files/replace.ts';
import { fileFault } from '../messages/files.ts';
import * as say from '../messages/policy.ts';
import { InvalidPolicy, type Policy, parsePolicy } from '../policy/parse.ts';
import { firstLineBeyondAscii } from '../policy/yaml.ts';
import { denialsFromRoot } from './absolute-denials.ts';

const COARSEST_TIME_MS = 2000;

export interface Reading {
  readonly decoded?: Decoded;
  readonly policy: Policy | InvalidPolicy;
}

/**
 * Decodes the file. Where it names no encoding, Latin-1 keeps every byte of a comment, whatever that is
 * written in. A NUL is a sign of UTF-16.
 */
function decodePolicy(bytes: Buffer): Decoded | undefined {
  if (isUtf8(bytes) || bytes.includes(0)) return decodeText(bytes);
  return { text: bytes.toString('latin1'), encoding: 'ISO-8859-1', mark: Buffer.alloc(0), guessed: true };
}

/** Gives the policy file as it is now. Each call looks at it, but it is read and parsed only if it has changed. */
export class PolicyFile {
  readonly name: string;
  private last: { bytes: Buffer; reading: Reading; stamp?: string } | undefined;

  constructor(
    readonly path: string,
    private readonly root: string,
  ) {
    this.name = basename(path);
  }

  read(): Reading {
    let bytes: Buffer;
    let stamp: string | undefined;
    try {
      const stats = statSync(this.path);
      if (!stats.isFile()) return this.unusable(say.fileUnreadable('not a file'));
      if (stats.size > LIMITS.policyBytes) return this.unusable(say.policyTooLarge);
      // No program can set the change time. It is coarse, though: a new file could change again within it.
      stamp =
        Date.now() - stats.ctimeMs > COARSEST_TIME_MS
          ? `${stats.dev} ${stats.ino} ${stats.ctimeMs} ${stats.size}`
          : undefined;
      if (stamp && stamp === this.last?.stamp) return this.last.reading;
      bytes = readFileSync(this.path);
    } catch (error) {
      const code = errorCode(error) ?? 'unknown';
      return this.unusable(code === 'ENOENT' ? say.fileMissing : say.fileUnreadable(code));
    }
    if (!this.last?.bytes.equals(bytes)) this.last = { bytes, reading: this.readingOf(bytes) };
    this.last.stamp = stamp;
    return this.last.reading;
  }

  /** Returns the policy as written, accepted or not. Throws if it has a mistake. */
  valid(): Policy {
    const { policy } = this.read();
    if (policy instanceof InvalidPolicy) throw policy;
    return policy;
  }

  /** Parses a text of this file, as it holds for this project. Throws `InvalidPolicy`. */
  parse(source: string): Policy {
    const policy = parsePolicy(source, this.name);
    return { ...policy, fromRoot: denialsFromRoot(policy.data, this.root) };
  }

  /** Encodes `source` as this file would hold it, in the encoding and with the line ends of `bytes`. */
  contentFor(bytes: Buffer, source: string): Buffer {
    const decoded = decodePolicy(bytes);
    if (decoded?.guessed) this.requireAscii(source);
    return contentFor(this.name, bytes, source, decoded?.encoding).bytes;
  }

  /** Refuses rules beyond ASCII. A wrong guess at the encoding would quietly change what they name. */
  private requireAscii(source: string): void {
    const line = firstLineBeyondAscii(source);
    if (line) throw new InvalidPolicy([{ rule: { file: this.name, line }, text: say.notUtf8 }]);
  }

  private readingOf(bytes: Buffer): Reading {
    const decoded = decodePolicy(bytes);
    if (!decoded) return this.unusable(say.notText);
    try {
      if (decoded.guessed) this.requireAscii(decoded.text);
      return { decoded, policy: this.parse(decoded.text) };
    } catch (error) {
      if (error instanceof InvalidPolicy) return { decoded, policy: error };
      return { decoded, ...this.unusable(say.badYaml('nested too deeply')) };
    }
  }

  private unusable(text: Text): Reading {
    return { policy: new InvalidPolicy([{ rule: { file: this.name, line: 1 }, text }]) };
  }
}

/** Replaces the file in one step, so that no server reads half of it. A symlink to it stays one. */
export function rewritePolicyFile(policyFile: string, bytes: Buffer): void {
  try {
    replaceFile(realpathSync(policyFile), bytes, statSync(policyFile).mode);
  } catch (error) {
    throw fileFault(basename(policyFile), error);
  }
}
