import { exec } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';

/**
 * `npm audit` cannot see bundled packages, so the package lists them for other scanners. npm describes the whole
 * lock file; this keeps what is bundled, and what is installed beside Duckgate.
 */
export async function writeSbom(bundledFolders) {
  const command = 'npm sbom --sbom-format cyclonedx --package-lock-only --include dev --include optional';
  const sbom = JSON.parse((await promisify(exec)(command, { maxBuffer: 1 << 26 })).stdout);
  const { name, packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));

  const referenceOf = (folder) =>
    `${packages[folder].name ?? folder.split('node_modules/').at(-1)}@${packages[folder].version}`;
  const bundled = new Set(bundledFolders.map(referenceOf));
  const runtimeFolders = Object.keys(packages).filter((folder) => !packages[folder].dev);
  const shipped = new Set([...bundled, ...runtimeFolders.map(referenceOf)]);

  // npm names the project after its folder, and says where each package was downloaded from.
  sbom.metadata.component.name = name;
  sbom.components = sbom.components
    .filter((component) => shipped.has(component['bom-ref']))
    .map(({ externalReferences: _, scope, ...component }) => {
      const isBundled = bundled.has(component['bom-ref']);
      const properties = [{ name: 'cdx:npm:package:bundled', value: String(isBundled) }];
      // To npm a bundled package is a dev dependency, which scanners pass over.
      return { ...component, scope: isBundled ? 'required' : scope, properties };
    });
  sbom.dependencies = sbom.dependencies
    .filter(({ ref }) => shipped.has(ref))
    .map(({ ref, dependsOn }) => ({ ref, dependsOn: dependsOn.filter((other) => shipped.has(other)) }));
  writeFileSync('dist/sbom.cdx.json', `${JSON.stringify(sbom, null, 2)}\n`);
}
