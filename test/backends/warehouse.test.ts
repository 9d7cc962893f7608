import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { chdbEngine } from '../../backends/clickhouse/chdb-engine.ts';
import { ClickHouseWarehouse } from '../../backends/clickhouse/clickhouse-warehouse.ts';
import { openServerEngine } from '../../backends/clickhouse/server-engine.ts';
import { WeirError } from '../../support/errors.ts';
import { silentLog } from '../../support/log.ts';
import { scratchFolder } from '../support/scratch.ts';
import { newNamespace, range, serviceUrl } from './stores.ts';

const first = {
  version: 1,
  name: 'pages',
  statements: [
    `CREATE TABLE IF NOT EXISTS pages (id String, text String, size UInt64, at DateTime64(3, 'UTC'),
      tags Map(String, String), note Nullable(String)) ENGINE = ReplacingMergeTree ORDER BY id`,
    'CREATE VIEW IF NOT EXISTS latest AS SELECT * FROM pages FINAL',
  ],
};
const second = { version: 2, name: 'rank', statements: ['ALTER TABLE pages ADD COLUMN IF NOT EXISTS rank UInt8'] };
const HOSTILE = `'); DROP TABLE pages; -- {id:String} \\ \\ud800 \t\n\0 "甲" 😀`;

const engines = {
  'a server': (database) => () => openServerEngine(serviceUrl('WEIR_CLICKHOUSE'), database),
  chDB(database) {
    const path = join(scratchFolder(), "it's a wareh?use & more");
    return async () => chdbEngine(path, database);
  },
};

describe.each(Object.entries(engines))('Warehouse on %s', (_, create) => {
  function opener() {
    const openEngine = create(`${newNamespace()}-x`);
    return async (migrations = [first]) => {
      const warehouse = new ClickHouseWarehouse(await openEngine(), migrations, silentLog);
      onTestFinished(() => warehouse.close());
      return warehouse;
    };
  }

  test('gives back what was inserted, as plain values', async () => {
    const warehouse = await opener()();
    await warehouse.insert('pages', []);
    await warehouse.insert('pages', [
      { id: 'a', text: HOSTILE, size: 2 ** 53 - 1, at: 1700000000123, tags: { k: 'v' }, note: null, extra: [1] },
      { id: 'b', text: 'lone \ud83d, \\\udc00', at: '2024-05-06T09:08:09.010+02:00', tags: { '\ud800': '' }, note: '' },
    ]);
    expect(await warehouse.select('SELECT * FROM latest ORDER BY id')).toEqual([
      { id: 'a', text: HOSTILE, size: 2 ** 53 - 1, at: '2023-11-14T22:13:20.123Z', tags: { k: 'v' }, note: null },
      {
        id: 'b',
        text: 'lone \ufffd, \\\ufffd',
        size: 0,
        at: '2024-05-06T07:08:09.010Z',
        tags: { '\ufffd': '' },
        note: '',
      },
    ]);
    expect(await warehouse.select('SELECT * FROM latest WHERE 0')).toEqual([]);
  });

  test('binds parameters as values', async () => {
    const warehouse = await opener()();
    const sql = `SELECT {text:String} AS text, {list:Array(String)} AS list, {n:Int64} AS n,
      {at:DateTime64(3, 'UTC')} AS at, {none:Nullable(String)} AS none, {yes:Bool} AS yes`;
    const values = { text: HOSTILE, list: [HOSTILE, ''], n: -5, at: new Date(1700000000123), none: null, yes: true };
    expect(await warehouse.select(sql, values)).toEqual([{ ...values, at: '2023-11-14T22:13:20.123Z' }]);
  });

  test('renders any statement in any format, and no statement changes the next', async () => {
    const warehouse = await opener()();
    expect(String(await warehouse.render("SELECT 1 AS a, 'x' AS b;", 'CSVWithNames'))).toBe('"a","b"\n1,"x"\n');
    expect(String(await warehouse.render('SELECT 1 AS a FORMAT JSONEachRow', 'CSV'))).toBe('{"a":1}\n');
    expect([...(await warehouse.render('SELECT toUInt16(255)', 'RowBinary'))]).toEqual([255, 0]);
    expect(String(await warehouse.render('SHOW TABLES', 'TSV'))).toBe('latest\npages\nschema_migrations\n');
    await warehouse.render('SET limit = 1', 'TSV').catch(() => {});
    await warehouse.render('USE system', 'TSV').catch(() => {});
    await warehouse.insert('pages', [{ id: 'a' }, { id: 'b' }]);
    expect(await warehouse.select('SELECT id FROM pages')).toHaveLength(2);
  });

  test('fails a bad query in one short line', async () => {
    const warehouse = await opener()();
    const late = 'SELECT number, throwIf(number = 900000) FROM numbers(1000000)';
    const cases = { 'SELEC 1': 'SYNTAX_ERROR', 'SELECT * FROM nope': 'nope', [late]: 'THROW_IF', ' ': 'empty' };
    for (const [sql, cause] of Object.entries(cases)) {
      const error = await warehouse.select(sql).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(WeirError);
      expect(error.message).toMatch(/^.{1,450}$/);
      expect(error.message).toContain(cause);
    }
    await expect(warehouse.render('SELECT 1', 'Nope')).rejects.toThrow('Unknown format Nope');
    await expect(warehouse.insert('nope', [{ id: 'a' }])).rejects.toThrow('UNKNOWN_TABLE');
  });

  test('replaces a file, or leaves it alone if the query fails', async () => {
    const warehouse = await opener()();
    const folder = scratchFolder();
    const path = join(folder, "it's.jsonl.gz");
    writeFileSync(path, 'old '.repeat(100));
    await warehouse.renderToFile(path, 'SELECT {n:UInt8} AS n -- one', 'JSONEachRow', { n: 7 });
    await expect(warehouse.renderToFile(path, 'SELECT nope', 'CSV')).rejects.toThrow('nope');
    expect(readFileSync(path, 'utf8')).toBe('{"n":7}\n');
    await warehouse.renderToFile(path, 'SELECT 1 AS n FORMAT CSVWithNames;\n', 'JSONEachRow');
    expect(readFileSync(path, 'utf8')).toBe('"n"\n1\n');
    await warehouse.renderToFile(path, 'SELECT 1 WHERE 0', 'JSONEachRow');
    expect(readFileSync(path, 'utf8')).toBe('');
    await warehouse.renderToFile(path, 'SELECT number FROM numbers(200000)', 'Parquet');
    expect(readFileSync(path, 'latin1')).toMatch(/^PAR1.*PAR1$/s);
    expect(readdirSync(folder)).toEqual(["it's.jsonl.gz"]);
    await expect(warehouse.renderToFile(join(folder, 'no/file'), 'SELECT 1', 'CSV')).rejects.toThrow('Cannot write');
    await expect(warehouse.renderToFile(folder, 'SELECT 1', 'CSV')).rejects.toThrow('not a plain file');
  });

  test('takes overlapping inserts and queries', async () => {
    const warehouse = await opener()();
    const counts = range(20).map(async (id) => {
      await warehouse.insert('pages', [{ id: String(id), text: 'x'.repeat(300_000) }]);
      return warehouse.select('SELECT count() AS n FROM latest WHERE id = {id:String}', { id: String(id) });
    });
    expect((await Promise.all(counts)).flat()).toEqual(Array(20).fill({ n: 1 }));
  });

  test('applies each migration once, keeps the rows, and refuses a newer database', async () => {
    const open = opener();
    const old = await open();
    await old.insert('pages', [{ id: 'a' }]);
    await old.close();
    const upgraded = await open([{ ...first, statements: ['not run again'] }, second]);
    expect(await upgraded.select('SELECT id, rank FROM pages')).toEqual([{ id: 'a', rank: 0 }]);
    await upgraded.close();
    await expect((await open()).select('SELECT 1')).rejects.toThrow('written by a newer Weir');
  });
});

test('several workers can migrate one database at once', async () => {
  const open = engines['a server'](newNamespace());
  const workers = await Promise.all(
    range(6).map(async () => new ClickHouseWarehouse(await open(), [first, second], silentLog)),
  );
  onTestFinished(() => Promise.all(workers.map((worker) => worker.close())));
  const answers = await Promise.all(workers.map((worker) => worker.select('SELECT sum(rank) AS n FROM pages')));
  expect(answers.flat()).toEqual(Array(6).fill({ n: 0 }));
});
