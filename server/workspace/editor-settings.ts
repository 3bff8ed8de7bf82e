import { readLayer, SETTING_KEYS, type SettingsLayer } from "./settings";

/** Reads settings under the editor's names, such as `compileCommands`. Each problem starts with the setting's name. */
export function readEditorSettings(section: unknown, folder: string): { layer: SettingsLayer; problems: string[] } {
  const values = (section ?? {}) as Readonly<Record<string, unknown>>;
  // An editor reports every setting, and an empty one means that the user has not chosen.
  const chosen = SETTING_KEYS.map((key) => [key, values[camelCase(key)]]).filter(
    ([, value]) => String(value ?? "") !== "",
  );
  const { layer, problems } = readLayer(Object.fromEntries(chosen), folder);
  return { layer, problems: problems.map(({ key, message }) => `${camelCase(key)}: ${message}`) };
}

function camelCase(key: string): string {
  return key.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}
