import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

/** Vouches for the relay to the gate's commands. Its key cannot be exported, so it lives in memory only. */
export interface Authority {
  /** Holds its certificate, in PEM. */
  readonly certificate: string;
  contextFor(host: string): Promise<SecureContext>;
}

/** Makes a certificate authority that lives only in memory, with which the relay ends TLS for a host. */
export async function createAuthority(): Promise<Authority> {
  const newKeys = (extractable: boolean) => webcrypto.subtle.generateKey(ALGORITHM, extractable, ['sign', 'verify']);
  const [own, leaf] = await Promise.all([newKeys(false), newKeys(true)]);
  const issuer = 'CN=Duckgate relay';
  const issue = async (subject: string, { publicKey }: typeof own, extensions: x509.Extension[]) =>
    x509.X509CertificateGenerator.create({
      ...{ subject, issuer, publicKey, signingKey: own.privateKey, signingAlgorithm: ALGORITHM },
      ...{ notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + 365 * DAY_MS) },
      extensions: [
        ...extensions,
        await x509.SubjectKeyIdentifierExtension.create(publicKey),
        await x509.AuthorityKeyIdentifierExtension.create(own.publicKey),
      ],
    }).then(String);
  return {
    certificate: await issue(issuer, own, [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ]),
    async contextFor(host) {
      const cert = await issue('CN=Duckgate', leaf, [
        new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? 'ip' : 'dns', value: host }]),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      ]);
      return createSecureContext({
        cert,
        key: KeyObject.from(leaf.privateKey).export({ type: 'pkcs8', format: 'pem' }),
      });
    },
  };
}
