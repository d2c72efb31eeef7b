import { policyJsonSchema } from '../../policy/json-schema.ts';
import type { Handler } from '../../terminal/command.ts';

export const schema: Handler = () => void process.stdout.write(`${JSON.stringify(policyJsonSchema(), null, 2)}\n`);
