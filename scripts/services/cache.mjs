import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { installSystemPackages } from '../system-packages.mjs';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'weir');

/** The path of a cache folder that `fill` makes once. It appears whole or not at all, so that runs can share it. */
export function cached(name, fill) {
  const folder = join(CACHE, name);
  if (existsSync(folder)) return folder;
  console.error(`Preparing ${folder}. This happens once.`);
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(`${folder}.draft-`);
  try {
    fill(draft);
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

/** Runs a program to its end, and shows its output only if it fails. */
export function runQuietly(program, args, options = {}) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', ...options });
  if (status !== 0) throw new Error(`${program} failed: ${error?.message ?? `${stdout}${stderr}`.slice(-2000)}`);
}

/** Puts artifacts of Maven Central, and what they need to run, in `folder`/lib. */
export function fetchFromMaven(folder, artifacts) {
  installSystemPackages(['java', 'mvn']);
  const element = ([name, value]) => `<${name}>${value}</${name}>`;
  const dependencies = artifacts.map((parts) => element(['dependency', Object.entries(parts).map(element).join('')]));
  writeFileSync(
    join(folder, 'pom.xml'),
    `<project>
      <modelVersion>4.0.0</modelVersion>
      <groupId>weir</groupId><artifactId>services</artifactId><version>1</version>
      <dependencies>${dependencies.join('')}</dependencies>
    </project>`,
  );
  runQuietly('mvn', ['-B', '-q', 'dependency:copy-dependencies', '-DoutputDirectory=lib'], { cwd: folder });
}
