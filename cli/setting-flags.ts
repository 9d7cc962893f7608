import { type Command, Option } from 'commander';
import type { z } from 'zod';
import { FLAG_GROUPS, type Flag, flags } from '../schemas/settings/flags.ts';
import { settingFields } from '../schemas/settings/settings.ts';
import { repeated, settingsTakenBy } from './options.ts';

const flagged = Object.entries<z.ZodType>(settingFields)
  .flatMap(([name, schema]) => {
    const flag = flags.get(schema);
    return flag ? [{ name, schema, ...flag }] : [];
  })
  .sort((a, b) => FLAG_GROUPS.indexOf(a.group) - FLAG_GROUPS.indexOf(b.group));

function helpOf(schema: z.ZodType, { repeatable }: Flag): string {
  const { defaultValue, innerType } = schema.def as { defaultValue?: unknown; innerType?: z.ZodType };
  const choices = innerType?.type === 'enum' && (innerType as z.ZodEnum).options.join(', ');
  const hasDefault = ['string', 'number'].includes(typeof defaultValue);
  const notes = [choices, repeatable && 'repeatable', hasDefault && `default: ${defaultValue}`].filter(Boolean);
  const description = schema.description?.replaceAll('`', '').replace(/\[(.*?)\]\(.*?\)/g, '$1');
  return notes.length > 0 ? `${description} (${notes.join('; ')})` : `${description}`;
}

/** Gives a command, and those under it, the flags of the settings that each takes. */
export function addSettingFlags(command: Command): void {
  for (const { name, schema, ...flag } of flagged) {
    if (!settingsTakenBy.get(command)?.some((taken) => ['all', flag.group, name].includes(taken))) continue;
    const long = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    // A command may declare the flag itself, to say what it means there.
    if (command.options.some((option) => option.long === long)) continue;
    const option = new Option(flag.value ? `${long} <${flag.value}>` : long, helpOf(schema, flag));
    if (flag.repeatable) option.argParser(repeated);
    command.addOption(option.helpGroup(`${flag.group}:`));
  }
  command.commands.forEach(addSettingFlags);
}
