// Stands in for the MCP server SDK's choice of platform parts. Its default schema validator on Node is costly to
// load, and only checks form replies, which the gate checks itself; this is the SDK's own light one.
export { default as process } from 'node:process';
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/server/validators/cf-worker';
