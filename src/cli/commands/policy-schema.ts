import { policyJsonSchema } from '../../policy/json-schema.ts';
import type { Handler } from '../../terminal/command.ts';
import { print } from '../../terminal/style.ts';

export const schema: Handler = () => print(JSON.stringify(policyJsonSchema(), null, 2));
