// Importing node:fs reads each of its lazy exports, which loads Node's streams before the driver can start.
export const fs = process.getBuiltinModule('node:fs');
