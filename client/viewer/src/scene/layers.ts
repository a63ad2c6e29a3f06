export const LAYER_LABELS = {
  bodies: 'Bodies',
  skeletons: 'Skeletons',
  hitboxes: 'Hitboxes',
  sockets: 'Sockets',
  ik: 'IK targets',
  trajectories: 'Trajectories',
} as const;

/** Something that can be shown or hidden. */
export type Layer = keyof typeof LAYER_LABELS;

export const FIRST_LAYERS: readonly Layer[] = ['bodies', 'ik', 'trajectories'];
