// Where the camera starts: in front and a little above, as in the turntable.

import { Box3, MathUtils, Matrix4, Quaternion, Vector3 } from "three";

export const FOV = 30; // degrees
const ELEVATION = MathUtils.degToRad(15);
const FILL = 0.88;

/** The matrix that takes a unit cube about the origin to a box of the layout. */
export function boxMatrix({ center, size, yaw }) {
  const turn = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), MathUtils.degToRad(yaw));
  return new Matrix4().compose(new Vector3(...center), turn, new Vector3(...size));
}

export function boundsOf(boxes) {
  const cube = new Box3().setFromCenterAndSize(new Vector3(), new Vector3(1, 1, 1));
  const add = (bounds, box) => bounds.union(cube.clone().applyMatrix4(boxMatrix(box)));
  return boxes.reduce(add, new Box3());
}

/** The nearest place that shows all of a box of this `size` about the origin. */
export function startingPoint(size, aspect) {
  const [sin, cos] = [Math.sin(ELEVATION), Math.cos(ELEVATION)];
  const slope = FILL * Math.tan(MathUtils.degToRad(FOV / 2));
  const [x, y, z] = size.toArray().map((side) => side / 2);
  const distances = [y, -y].flatMap((height) =>
    [z, -z].map((depth) => {
      const [up, towards] = [height * cos - depth * sin, height * sin + depth * cos];
      return towards + Math.max(Math.abs(up), x / aspect) / slope;
    }),
  );
  return new Vector3(0, sin, cos).multiplyScalar(Math.max(...distances));
}
