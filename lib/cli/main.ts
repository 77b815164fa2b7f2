#!/usr/bin/env node
// The `scoria` command. It exits with 0 on success, 1 when the work failed and 2 when the command line is wrong.
import { Command, CommanderError } from 'commander';
import { packageVersion } from '../runtime/index.js';
import { addConformanceCommand } from './conformance.js';
import { addDoctorCommand } from './doctor.js';
import { addFilterCommand } from './filter.js';
import { addSetupCommand } from './setup.js';
import { addTypesCommand } from './types.js';

const USAGE_STATUS = 2;

const program = new Command('scoria')
  .description('Headless Vulkan for Node')
  .version(packageVersion())
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();

addDoctorCommand(program);
addSetupCommand(program);
addConformanceCommand(program);
addFilterCommand(program);
addTypesCommand(program);

// A reader that has had enough, such as `head`, is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

program.parseAsync().catch((error: Error) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : USAGE_STATUS;
  } else {
    console.error(`scoria: ${error.message}`);
    process.exitCode = 1;
  }
});
