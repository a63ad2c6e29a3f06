/** The stream breaks a rule of the wire format, or passes a limit. It cannot go on. */
export class DecodeError extends Error {
  override readonly name = 'DecodeError';
}
