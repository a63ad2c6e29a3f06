export { Decoder, type DecoderOptions, type PoseMessage } from './decoder.js';
export { DecodeError } from './error.js';
export { modelMatrices, worldPosition } from './matrices.js';
export type {
  Actor, Curve, Departure, Field, FieldType, FieldValue, Frame, Joint, Schema,
} from './types.js';
