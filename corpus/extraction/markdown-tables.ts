import { blockText } from './block-text.ts';
import { type Block, type Outline, type Part, Within } from './outline.ts';

const MAX_BLOCKS_IN_CELL = 4;
const MAX_CELL_BYTES = 1500;
const MAX_COLSPAN = 20;

interface Table {
  part: Part;
  rows: Map<Part, Part[]>;
  /** It lays a page out, and its cells are ordinary blocks. */
  isLayout: boolean;
  columns: number;
  hasHeader: boolean;
}

const nameOf = (part: Part) => part.element.tag.name;
const spanOf = (cell: Part) => Math.min(Math.max(cell.count, 1), MAX_COLSPAN);

/** Writes tables of data as Markdown rows. A row is written whole as soon as one of its blocks is asked for. */
export class Tables {
  private readonly outline: Outline;
  private places: Map<Block, { table: Table; row: Part }> | undefined;

  constructor(outline: Outline) {
    this.outline = outline;
  }

  /** Undefined outside a table of data. The text is empty if the row has been written already. */
  rowOf(block: Block): { table: Part; text: string } | undefined {
    if (!(block.box.within & Within.table)) return undefined;
    this.places ??= this.placeBlocks();
    const place = this.places.get(block);
    return place && { table: place.table.part, text: this.write(place.table, place.row) };
  }

  private write(table: Table, row: Part): string {
    const cells = table.rows.get(row)?.flatMap((cell) => [this.textOf(cell), ...Array(spanOf(cell) - 1).fill('')]);
    table.rows.delete(row);
    if (!cells?.some(Boolean)) return '';
    if (table.hasHeader) return `| ${cells.join(' | ')} |`;
    table.hasHeader = true;
    const header = Array.from({ length: table.columns }, (_, column) => cells[column] ?? '');
    return `| ${header.join(' | ')} |\n|${' --- |'.repeat(table.columns)}`;
  }

  private textOf(cell: Part): string {
    const texts = this.blocksOf(cell).map((block) => blockText(this.outline.bytes, block));
    return texts.join(' ').replaceAll('\n', ' ').replaceAll('|', '\\|').trim();
  }

  private blocksOf(part: Part): Block[] {
    return this.outline.blocks.slice(part.firstBlock, part.endBlock);
  }

  private placeBlocks() {
    const places = new Map<Block, { table: Table; row: Part }>();
    for (const table of this.findTables()) {
      if (table.isLayout || table.rows.size < 2) continue;
      for (const cells of table.rows.values()) {
        table.columns = Math.max(
          table.columns,
          cells.reduce((sum, cell) => sum + spanOf(cell), 0),
        );
      }
      if (table.columns < 2) continue;
      for (const [row, cells] of table.rows) {
        for (const block of cells.flatMap((cell) => this.blocksOf(cell))) places.set(block, { table, row });
      }
    }
    return places;
  }

  private findTables(): Table[] {
    const tables: Table[] = [];
    const tableAround: (Table | undefined)[] = [];
    for (const part of this.outline.parts) {
      let table = part.parent && tableAround[part.parent.element.index];
      if (part.own & Within.table) {
        if (table) table.isLayout = true;
        table = { part, rows: new Map(), isLayout: false, columns: 0, hasHeader: false };
        tables.push(table);
      } else if (table && nameOf(part) === 'tr') table.rows.set(part, []);
      else if (table && part.parent && (nameOf(part) === 'td' || nameOf(part) === 'th')) {
        table.rows.get(part.parent)?.push(part);
        table.isLayout ||= !this.holdsData(part);
      }
      tableAround.push(table);
    }
    return tables;
  }

  private holdsData(cell: Part): boolean {
    if (cell.endBlock - cell.firstBlock > MAX_BLOCKS_IN_CELL) return false;
    const furniture = Within.pre | Within.heading | Within.nav | Within.aside | Within.footer;
    return this.blocksOf(cell).every(
      ({ size, leaf }) => size < MAX_CELL_BYTES && !(leaf.within & ~cell.within & furniture),
    );
  }
}
