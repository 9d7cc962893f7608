export interface Candidate {
  id: string;
  weight: number;
  held: readonly number[];
}

/**
 * Shares out partition numbers in proportion to weight, and moves as few as that allows. A number stands for that
 * partition of every topic that the group reads, so that all records of a key meet in one member.
 */
export function assignPartitions(candidates: readonly Candidate[], partitions: number): Map<string, number[]> {
  const free = new Set(Array.from({ length: partitions }, (_, partition) => partition));
  const members = candidates
    .toSorted((a, b) => a.id.localeCompare(b.id))
    .map(({ id, weight, held }) => ({
      id,
      weight,
      quota: 0,
      held: held.filter((partition) => free.delete(partition)),
    }));

  // Sainte-Laguë's method. A tie goes to a member that would otherwise give a partition up.
  type Member = (typeof members)[number];
  const load = ({ quota, weight }: Member) => (quota + 0.5) / weight;
  const keepsOne = ({ quota, held }: Member) => Number(held.length > quota);
  for (let seat = 0; seat < partitions; seat++) {
    members.reduce((best, other) => ((load(other) - load(best) || keepsOne(best) - keepsOne(other)) < 0 ? other : best))
      .quota++;
  }

  const spare = [...free, ...members.flatMap(({ held, quota }) => held.splice(quota))];
  return new Map(
    members.map(({ id, held, quota }) => [
      id,
      [...held, ...spare.splice(0, quota - held.length)].sort((a, b) => a - b),
    ]),
  );
}
