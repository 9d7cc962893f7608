import { WeirError } from '../support/errors.ts';

/** As the system, LevelDB or ClickHouse word it. */
export const isDiskFull = (message: string): boolean =>
  /no space left|quota exceeded|file too large|NOT_ENOUGH_SPACE/i.test(message);

export const noRoomLeft = (path: string): WeirError =>
  new WeirError(`There is no room left for ${path}. Free some disk space, then run the same command to resume.`);
