/** An index into a pass's `color`, or one half of its `depth`. */
export type InputAttachment = number | 'depth' | 'stencil';

/** A `subpassInput` that reads the pass's own attachments, one for each element if it is an array. */
export interface LocalInput {
  /** Its new name, which cannot clash with a name that the caller binds. */
  readonly name: string;
  readonly sources: readonly InputAttachment[];
}
