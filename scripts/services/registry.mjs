import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { installSystemPackages } from '../system-packages.mjs';
import { cached, runQuietly } from './cache.mjs';
import { LIGHT_JVM } from './kafka.mjs';
import { answersHttp, dataFolder, freePort, startServer } from './server.mjs';

const VERSION = '2.3.1.Final';
const NAME = `apicurio-registry-app-${VERSION}`;

const install = () =>
  cached(`apicurio-${VERSION}`, (home) => {
    installSystemPackages(['mvn']);
    const artifact = `io.apicurio:apicurio-registry-app:${VERSION}:tar.gz:all`;
    runQuietly('mvn', ['-B', '-q', 'dependency:copy', `-Dartifact=${artifact}`, '-DoutputDirectory=.'], { cwd: home });
    runQuietly('tar', ['xzf', `${NAME}-all.tar.gz`], { cwd: home });
    rmSync(join(home, `${NAME}-all.tar.gz`));
  });

/** Apicurio Registry, at its Confluent-compatible API. It keeps schemas in memory, so a restart forgets them. */
export async function startRegistry() {
  installSystemPackages(['java']);
  const jar = join(install(), `${NAME}-runner.jar`);
  const port = await freePort();
  const address = `http://127.0.0.1:${port}/apis/ccompat/v6`;
  return startServer({
    name: 'The schema registry',
    address,
    folder: dataFolder('registry'),
    command: ['java', ...LIGHT_JVM, '-Dquarkus.http.host=127.0.0.1', `-Dquarkus.http.port=${port}`, '-jar', jar],
    isReady: () => answersHttp(`${address}/subjects`),
  });
}
