/** A leaf's value, or a split: the feature, its threshold, the tree for values up to it and the tree for those above. */
export type Tree = number | [feature: number, threshold: number, low: Tree, high: Tree];

const LEAF = -1;

/** Boosted decision trees, laid out flat. A split's low branch is the node after it. */
export class Forest {
  private readonly roots: number[];
  private readonly features: Int16Array;
  /** A split's threshold, or a leaf's value. */
  private readonly values: Float32Array;
  private readonly highs: Int32Array;

  constructor(trees: Tree[]) {
    const features: number[] = [];
    const values: number[] = [];
    const highs: number[] = [];
    const add = (tree: Tree): number => {
      const node = features.length;
      features.push(typeof tree === 'number' ? LEAF : tree[0]);
      values.push(typeof tree === 'number' ? tree : tree[1]);
      highs.push(0);
      if (typeof tree !== 'number') {
        add(tree[2]);
        highs[node] = add(tree[3]);
      }
      return node;
    };
    this.roots = trees.map(add);
    this.features = Int16Array.from(features);
    this.values = Float32Array.from(values);
    this.highs = Int32Array.from(highs);
  }

  /** The chance, from 0 to 1, that the block with these features is main text. */
  predict(row: Float32Array): number {
    const { features, values, highs } = this;
    let sum = 0;
    for (let node of this.roots) {
      for (let feature = features[node] ?? LEAF; feature !== LEAF; feature = features[node] ?? LEAF) {
        node = (row[feature] ?? 0) <= (values[node] ?? 0) ? node + 1 : (highs[node] ?? 0);
      }
      sum += values[node] ?? 0;
    }
    return 1 / (1 + Math.exp(-sum));
  }
}
