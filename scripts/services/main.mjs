// npm run -s services [-- COMMAND...]
import { runUnderServices } from './run.mjs';

try {
  process.exitCode = await runUnderServices(process.argv.slice(2));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
