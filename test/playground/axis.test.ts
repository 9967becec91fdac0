import { expect, test } from "vitest";
import { labelsOf, roundTicks } from "../../playground/page/axis.js";

test.each([
  [0, 255, ["0", "100", "200", "300"]],
  [0.1, 0.5, ["0.1", "0.2", "0.3", "0.4", "0.5"]],
  [0, 4e6, ["0", "1M", "2M", "3M", "4M"]],
  [1e6, 1e6 + 3, ["1,000,000", "1,000,001", "1,000,002", "1,000,003"]],
  [0, 0, ["0", "0.2"]],
  [-1.7e308, 1.7e308, ["-1.8E308", "-1E308", "0", "1E308", "1.8E308"]],
])("an axis from %d to %d has labels that differ", (low, high, labels) => {
  expect(labelsOf(roundTicks(low, high, 5))).toEqual(labels);
});
