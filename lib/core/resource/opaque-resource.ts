import { Resource } from './resource.js';

/** An extension's resource whose descriptor is just its claim's handle, such as an acceleration structure. */
export abstract class OpaqueResource extends Resource {
  /** Keeps the type checker from taking any other resource for one. */
  declare private readonly opaque: never;

  /** @internal Throws unless it can be bound where the shader declares its kind. */
  abstract checkBindable(path: string): void;
}
