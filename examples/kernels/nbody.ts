import { f32, kernel, read, readWrite, vec4 } from "heddle";

/**
 * One step of gravity among all pairs. A body is its position, with its mass
 * in `w`. Launch a thread for each.
 */
export const nbody = kernel(
  {
    name: "nbody",
    workgroupSize: 64,
    args: {
      dt: f32,
      bodies: read(vec4(f32)),
      velocities: readWrite(vec4(f32)),
      moved: readWrite(vec4(f32)),
    },
    uses: { SOFTENING: 0.01 },
  },
  (t, { dt, bodies, velocities, moved }, { SOFTENING }) => {
    const i = t.globalId.x;
    if (i >= bodies.length) return;
    const body = bodies[i];
    let pull = t.vec3(0, 0, 0);
    for (const other of bodies) {
      const offset = other.xyz.sub(body.xyz);
      const closeness = t.rsqrt(t.dot(offset, offset) + SOFTENING);
      pull = pull.add(offset.mul(other.w * closeness ** 3));
    }
    const velocity = velocities[i].add(t.vec4(pull, 0).mul(dt));
    velocities[i] = velocity;
    moved[i] = body.add(velocity.mul(dt));
  },
);
