// Stands in for secretlint's profiler, which cannot be switched off. That one keeps every performance mark of the
// process and searches them all on each new one, so every scan would be slower than the last.
export const secretLintProfiler = { mark() {} };
