import { type DeviceArray, deviceFunction, f32, i32, type ScalarType, u32 } from "heddle";
import { single } from "./case.js";

type Less = (a: number, b: number) => boolean;

/** Batcher's odd-even merge sort, on registers. */
export const sortRegisters = deviceFunction((_, keys: number[], less: Less) => {
  const n = keys.length;
  for (let p = 1; p < n; p *= 2) {
    for (let k = p; k >= 1; k /= 2) {
      for (let j = k % p; j + k < n; j += 2 * k) {
        for (let i = 0; i < Math.min(k, n - j - k); i++) {
          const [low, high] = [i + j, i + j + k];
          if (Math.floor(low / (2 * p)) !== Math.floor(high / (2 * p))) continue;
          if (less(keys[high], keys[low])) [keys[low], keys[high]] = [keys[high], keys[low]];
        }
      }
    }
  }
});

const store = deviceFunction((_, out: DeviceArray<number>, values: number[], at: number = 0) => {
  for (const [index, value] of values.entries()) out[at + index] = value;
});

const scale = deviceFunction(
  { uses: { FACTOR: 3 } },
  (_, { FACTOR }, value: number) => value * FACTOR,
);
const scaleTwice = deviceFunction({ uses: { scale } }, (_, { scale }, value: number) =>
  scale(scale(value)),
);

function fibonacci(n: number): number {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

const methods = {
  halve(value: number) {
    return value / 2;
  },
};

export const staging = [
  single(
    "a sorting network, generic in its order",
    {
      type: i32,
      x: [5, -1, 9, 3, 3, 0],
      out: [-1, 0, 3, 3, 5, 9, 9, 5, 3, 3, 0, -1],
      uses: { sortRegisters, store, greater: (a: number, b: number) => a > b },
    },
    (t, { x, out }, { sortRegisters, store, greater }) => {
      const keys = t.range(6).map((i) => x[i]);
      sortRegisters(keys, (a, b) => a < b);
      store(out, keys);
      sortRegisters(keys, greater);
      store(out, keys, 6);
    },
  ),
  single(
    "functions carry their own dependencies",
    {
      type: f32,
      x: [2],
      out: [18, 55, 1, 5],
      uses: { scaleTwice, fibonacci, methods, larger: Math.max },
    },
    (_, { x, out }, { scaleTwice, fibonacci, methods, larger }) => {
      out[0] = scaleTwice(x[0]);
      out[1] = fibonacci(10);
      out[2] = methods.halve(x[0]);
      out[3] = larger(x[0], 5);
    },
  ),
  single(
    "generic in its type",
    { type: f32, x: [3.75], out: [3, 3.75, 255, 32, 1], uses: { Whole: u32 } },
    (t, { x, out }, { Whole }) => {
      const through = (Type: ScalarType, value: number) => t.f32(Type(value));
      out[0] = through(Whole, x[0]);
      out[1] = through(t.typeOf(x[0]), x[0]);
      out[2] = t.u8.max;
      out[3] = t.typeOf(x).element.bits;
      out[4] = Whole === t.u32 && Whole.kind === "unsigned" ? 1 : 0;
    },
  ),
  single(
    "arrays, objects and strings are JavaScript's",
    { type: u32, x: [10], out: [6, 4, 3, 1, 21, 7, 3, 45, 2, 12], uses: { store } },
    (_, { x, out }, { store }) => {
      const [head, ...tail] = [1, 2, 3, 4];
      const { a, b = 7, ...others } = { a: 1, c: 2, d: 3, b: undefined };
      const squares = Array.from({ length: 4 }, (_, i) => i * i);
      const stack = new Array(2).fill(x[0]);
      stack.push(head);
      const table: Record<string, number> = { [`key${tail.length}`]: 45 };
      store(out, [
        tail
          .slice(0, 2)
          .concat([head])
          .reduce((sum, item) => sum + item),
        squares.filter((square) => square % 2 === 0).at(-1)!,
        [[1], [2, 3]].flatMap((part) => part.toReversed()).length,
        a,
        stack.reduce((sum, item) => sum + item, 0),
        b,
        "a-b-c".split("-").length,
        table.key3 ?? 0,
        Object.keys(others).length,
        [3, 1, 2].toSorted((p, q) => p - q)[2] +
          Number(2n ** 70n % 11n) +
          (table.none?.valueOf() ?? 8),
      ]);
    },
  ),
  single(
    "closures see their variables",
    { type: u32, x: [4], out: [0, 1, 2, 6, 24] },
    (t, { x, out }) => {
      const getters = [];
      for (let i = 0; i < 3; i++) getters.push(() => i);
      for (const [index, get] of getters.entries()) out[index] = get();
      let total = t.u32(0);
      function add(amount: number) {
        total += amount;
      }
      for (const i of t.range(x[0])) add(i);
      out[3] = total;
      const product = (n: number): number => (n === 0 ? 1 : (x[0] - n + 1) * product(n - 1));
      out[4] = product(4);
    },
  ),
  single(
    "registers change under run-time control",
    { type: f32, x: [3, 1, 2], out: [3, 6, 6, 100] },
    (t, { x, out }) => {
      const sums = [
        [0, 0],
        [0, 0],
      ];
      const alias = sums[1];
      for (const k of t.range(t.u32(x[0]))) {
        sums[0][0] += x[1];
        sums[0][1] += x[2];
        alias[0] += x[k];
        if (k === 1) alias[1] = 100;
      }
      for (const [index, sum] of sums.flat().entries()) out[index] = sum;
    },
  ),
  single(
    "objects pass through run-time choices",
    { type: u32, x: [4, 9, 2, 9, 7], out: [9, 1, 2, 4] },
    (t, { x, out }) => {
      const better = <T extends { value: number }>(a: T, b: T) => (b.value > a.value ? b : a);
      let best = { value: x[0], index: t.u32(0) };
      for (let index = 1; index < x.length; index++) {
        best = better(best, { value: x[index], index });
      }
      [out[0], out[1]] = [best.value, best.index];
      const ordered = (a: number, b: number) => {
        if (a < b) return [a, b];
        return [b, a];
      };
      const pair = ordered(x[0], x[2]);
      pair.reverse();
      [out[3], out[2]] = pair;
    },
  ),
  single(
    "a run-time choice of function, index or array",
    { type: u32, x: [1, 5], out: [10, 6, 3, 8] },
    (t, { x, out }) => {
      const [double, negate] = [(v: number) => v * 2, (v: number) => -v];
      out[0] = (x[0] === 1 ? double : negate)(x[1]);
      out[1] = [x[0], x[1] + 1][x[0] > 0 ? 1 : 0];
      let [from, to] = [t.localArray(t.u32, 1), t.localArray(t.u32, 1)];
      for (let i = 0; i < x[1] - 2; i++) {
        to[0] = from[0] + 1;
        [from, to] = [to, from];
      }
      out[2] = from[0];
      out[3] = [1, 5, 7].some((item) => item === x[1]) && ![2, 3].includes(x[1]) ? 8 : 9;
    },
  ),
  single(
    "a run-time choice of memory is copied, and takes atomics",
    { type: u32, x: [1], out: [5, 7, 0] },
    (t, { x, out }) => {
      const [a, b] = [0, 1].map(() => t.workgroupArray(t.u32, 1, { zeroed: true }));
      a[0] = 5;
      const chosen = x[0] === 1 ? a : b;
      const before = t.copy(chosen);
      t.atomic.add(chosen, 0, 2);
      [out[0], out[1], out[2]] = [before[0], a[0], b[0]];
    },
  ),
  single(
    "a run-time choice of numbers keeps each exactly",
    { type: f32, x: [4, 9], out: [2 ** -100, 9] },
    (_, { x, out }) => {
      let [tiny, found] = [0, -1];
      if (x[0] > 5) tiny = out[0] = -1;
      else tiny = 2 ** -100;
      out[0] = tiny;
      for (const index of [0, 1]) if (x[index] > 5) found = index;
      if (found >= 0) out[1] = x[found];
    },
  ),
  single(
    "properties are in the order of their making",
    { type: u32, x: [7], out: [7, 2] },
    (_, { x, out }) => {
      const made: Record<string, number> = {};
      if (!made.second) made.first = x[0];
      made.second = 2;
      [out[0], out[1]] = Object.values(made);
    },
  ),
  single(
    "a typed array is a table",
    { type: u32, x: [2], out: [30, 10, 4], uses: { TABLE: new Uint32Array([10, 20, 30, 40]) } },
    (t, { x, out }, { TABLE }) => {
      out[0] = TABLE[x[0]];
      out[1] = TABLE[0];
      out[2] = t.range(TABLE.length).length;
    },
  ),
];
