/** Seeded damage to SPIR-V, as words and as text. */
export type Random = (below: number) => number;

export function seeded(seed: number): Random {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

const EXTREMES = [0, 1, 2, 3, 64, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff];
const LAST_CORE_OPCODE = 403;

function instructionsOf(words: Uint32Array) {
  const instructions: number[][] = [];
  for (let at = 5; at < words.length; at += words[at]! >>> 16) {
    instructions.push([...words.subarray(at, at + (words[at]! >>> 16))]);
  }
  return instructions;
}

/** Drops, repeats or moves one item. */
function rearrange<T>(items: T[], random: Random) {
  const [item] = items.splice(random(items.length), random(3) === 0 ? 0 : 1);
  if (random(3) > 0) items.splice(random(items.length), 0, item ?? items[random(items.length)]!);
}

/** Mostly keeps the instructions' lengths true, so that the damage gets past the decoder. */
export function mangleBinary(bytes: Uint8Array, random: Random) {
  const words = new Uint32Array(bytes.slice().buffer);
  const instructions = instructionsOf(words);
  for (let count = 1 + random(3); count > 0; count--) {
    const instruction = instructions[random(instructions.length)]!;
    const at = 1 + random(instruction.length - 1);
    const kind = random(10);
    if (kind < 4) instruction[at] = random(words[3]!);
    else if (kind < 5) instruction[at] = EXTREMES[random(EXTREMES.length)]!;
    else if (kind < 6) instruction[0] = random(LAST_CORE_OPCODE + 1);
    else if (kind < 7) instruction[0] = instructions[random(instructions.length)]![0]!;
    else if (kind < 8) instruction.splice(at, random(2), ...(random(2) ? [random(words[3]!)] : []));
    else rearrange(instructions, random);
  }
  const framed = instructions.flatMap(([first, ...rest]) => [
    (rest.length + 1) * 0x10000 + (first! & 0xffff),
    ...rest,
  ]);
  const mangled = new Uint8Array(Uint32Array.from([...words.subarray(0, 5), ...framed]).buffer);
  if (random(10) === 0) mangled[random(mangled.length)] = random(256);
  return random(20) === 0 ? mangled.subarray(0, random(mangled.length)) : mangled;
}

export function mangleText(text: string, random: Random) {
  const lines = text.split("\n").map((line) => line.trim().split(/ +/));
  for (let count = 1 + random(2); count > 0; count--) {
    const [line, other] = [lines[random(lines.length)]!, lines[random(lines.length)]!];
    const at = random(line.length);
    const kind = random(8);
    if (kind < 4) line[at] = other[Math.min(at, other.length - 1)] ?? "";
    else if (kind < 5) line[at] = String(EXTREMES[random(EXTREMES.length)]);
    else if (kind < 6) line[at] = `${line[at]?.slice(random(3))}${'"(%:-é'[random(6)]}`;
    else rearrange(lines, random);
  }
  const mangled = lines.map((line) => line.join(" ")).join("\n");
  return random(20) === 0 ? mangled.slice(0, random(mangled.length)) : mangled;
}
