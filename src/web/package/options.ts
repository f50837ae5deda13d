/** The content of a file. Text is taken as it is, whatever the `encoding`. */
export type Content = Uint8Array | ArrayBuffer | string;

/**
 * Files by their paths, in any letter case. A function in place of the content is called only if the model needs it.
 * A path that begins with two stars and a slash stands for that name in any folder.
 */
export type FileList =
  | ReadonlyMap<string, Content | (() => Promise<Content>)>
  | Readonly<Record<string, Content | (() => Promise<Content>)>>;

/** Gives the file at a path, or `undefined` if there is none. The path is relative, and never has `..` in it. */
export type FileSource = (path: string) => Content | undefined | Promise<Content | undefined>;

/** Files by their names, the main one first. */
export type Files = Map<string, Uint8Array<ArrayBuffer>>;

export type Format = "glb" | "gltf" | "obj" | "vrml2" | "stl" | "3mf";

/** How a model is read. Each option has the meaning and the default that it has on the command line. */
export interface ReadOptions {
  /** The model's path among the `files`, which also names the outputs. The default is `model.wrl`. */
  name?: string;
  /** The textures, inlines and prototype files that the model refers to, and the JMS of a Halo error file. */
  files?: FileList | FileSource;
  /** The unit of the input. With it, the output is in metres, or in millimetres for printing. */
  units?: "mm" | "cm" | "m" | "in" | "kicad";
  /** The axis that points up in the input. */
  up?: "y" | "z";
  /** What every length is multiplied by. */
  scale?: number;
  /** The input's text encoding, such as `shift_jis`. */
  encoding?: string;
  /** Without it, files with the structure of Halo's Tool get `halo`. */
  profile?: "plain" | "halo";
  /** How many sides go round a sphere, a cone or a cylinder. */
  segments?: number;
  /** Whether each shape stays an object of its own. */
  split?: boolean;
  /** Whether routes from clocks become animations. */
  animation?: boolean;
  /** Whether the model's lights are kept. */
  lights?: boolean;
  /** The path among the `files` of the JMS or ASS file that Halo's Tool compiled. */
  source?: string;
  /** Whether a Halo level is drawn see-through around its problems. */
  withLevel?: boolean;
  /** Whether Halo problems get tubes and locators. */
  markers?: boolean;
}

export interface ConvertOptions extends ReadOptions {
  /** The default is `glb`. */
  to?: Format;
  /** The outputs' name without an extension, if it is not to be the model's. */
  stem?: string;
  /** Whether OBJ has only triangles. */
  triangulate?: boolean;
  /** Whether flat faces get normals in glTF. */
  flatNormals?: boolean;
}

export interface RepairOptions {
  /** The level's path. Its folder says whether it is a collision model. The default is `level.JMS`. */
  name?: string;
  /** Whether wide holes are filled, and faces are cut anew. */
  large?: boolean;
  /** The level's text encoding. */
  encoding?: string;
}
