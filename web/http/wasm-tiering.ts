import { setFlagsFromString } from 'node:v8';

let isPutOff = false;

/**
 * undici's parser is WebAssembly, which V8 would spend 0.2 s optimizing after the first response. This waits for some
 * hundreds. It is set late, since Node's own modules load without their cached code once any V8 flag has changed.
 */
export function putOffWasmOptimization(): void {
  if (!isPutOff) setFlagsFromString('--wasm-tiering-budget=500000000');
  isPutOff = true;
}
