export interface MissionFile {
  /** Project-relative. */
  file: string;
  text: string;
  builtIn: boolean;
}

/** The files of one mission, named from its folder. */
export interface MissionFiles {
  find(name: string): MissionFile | undefined;
  /** Those in its own `templates/`. */
  contentTemplates(): { name: string; file: string }[];
}

export function findFirst(files: MissionFiles, names: string[]): MissionFile | undefined {
  return names.reduce<MissionFile | undefined>((found, name) => found ?? files.find(name), undefined);
}
