// Emulated weighted sampling has a binding for each form that weights can take: a 2D image, a 1D image and a table. A
// view has only some of those, so these dummies are bound to the rest.
import type { Buffer, ExtensionHost, ImageView } from '../core/index.js';
import type { Support } from './support.js';
import { createEmptyTable } from './weight-table.js';
import { createWeightView } from './weight-view.js';

export interface StandIns {
  view(separable: boolean): ImageView;
  table(): Buffer;
}

const ONE_TAP = { filterSize: { width: 1, height: 1 }, filterCenter: { x: 0, y: 0 }, numPhases: 1 };

/** Each is made when it is first asked for. */
export function createStandIns(host: ExtensionHost, support: Support): StandIns {
  const views: (ImageView | undefined)[] = [];
  let table: Buffer | undefined;
  return {
    view(separable) {
      const weights = separable ? { horizontal: [0], vertical: [0] } : [0];
      return (views[Number(separable)] ??= createWeightView(host, support, { ...ONE_TAP, weights }).hide());
    },
    table: () => (table ??= createEmptyTable(host)),
  };
}
