import { decodeHTML } from 'entities/decode';

type Node = Record<string, unknown>;

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null;
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);
const isWork = (node: Node) =>
  listOf(node['@type']).some((type) => typeof type === 'string' && /Article|Posting|Report|Recipe|Question/.test(type));

/** What a page's JSON-LD says of the page itself. The reviews and comments nested in it are not looked at. */
export class JsonLd {
  private readonly nodes: Node[];
  private readonly byId: Map<unknown, Node>;

  constructor(scripts: string[]) {
    const roots = scripts.flatMap((script) => listOf(parse(script))).filter(isNode);
    const nodes = roots
      .flatMap((root) => [root, ...listOf(root['@graph'])])
      .filter(isNode)
      .flatMap((node) => (isNode(node.mainEntity) ? [node, node.mainEntity] : [node]));
    this.nodes = [...nodes.filter(isWork), ...nodes.filter((node) => !isWork(node))];
    this.byId = new Map(nodes.filter((node) => node['@id']).map((node) => [node['@id'], node]));
  }

  /** The values of a property, from the first node that has any. A value that is a node gives its `field`. */
  values(property: string, field = 'name'): string[] {
    for (const node of this.nodes) {
      const values = listOf(node[property])
        .map((value) => (isNode(value) ? (value[field] ?? this.byId.get(value['@id'])?.[field]) : value))
        .filter((value) => typeof value === 'string')
        .filter(Boolean);
      if (values.length > 0) return values.slice(0, 20).map((value) => decodeHTML(value.slice(0, 2000)).toWellFormed());
    }
    return [];
  }
}

function parse(script: string): unknown {
  // Templates wrap the JSON in CDATA or comments, and leave raw line breaks in its strings.
  const json = script.replace('<![CDATA[', '').replace(']]>', '');
  const end = Math.max(json.lastIndexOf('}'), json.lastIndexOf(']')) + 1;
  try {
    return JSON.parse(json.slice(json.search(/[[{]/), end).replace(/[\n\r\t]/g, ' '));
  } catch {
    return undefined;
  }
}
