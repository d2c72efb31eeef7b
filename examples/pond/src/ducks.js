/** How many ducks are in the pond. */
export function countDucks(families) {
  let total = 0;
  for (const family of families) {
    total += family.ducklings;
  }
  return total;
}
