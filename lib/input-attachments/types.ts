/** An index into a pass's `color`, or one half of its `depth`. */
export type InputAttachment = number | 'depth' | 'stencil';

/** A `subpassInput` that reads the pass's own attachments, one for each element if it is an array. */
export interface LocalInput {
  /** What it has been renamed to, so that no binding of the caller's meets it. */
  readonly name: string;
  readonly sources: readonly InputAttachment[];
}
