/** A PNG or a JPEG, which every browser and every model with eyes can take. */
export interface Picture {
  type: "image/png" | "image/jpeg";
  width: number;
  height: number;
  base64: string;
}

type Size = Pick<Picture, "width" | "height">;

/** Judges by the bytes, never by a name. An SVG can hold a script, and so is text. */
export function pictureOf(bytes: Uint8Array): Picture | undefined {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const png = sizeOfPng(buffer);
  const size = png ?? sizeOfJpeg(buffer);
  if (!size?.width || !size.height) return undefined;
  return { type: png ? "image/png" : "image/jpeg", ...size, base64: buffer.toString("base64") };
}

const pngOpening = "89504e470d0a1a0a0000000d49484452";

function sizeOfPng(bytes: Buffer): Size | undefined {
  if (bytes.length < 24 || bytes.toString("hex", 0, 16) !== pngOpening) return undefined;
  return { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
}

/** The markers that start a baseline, an extended and a progressive frame. */
const frameMarkers = [0xffc0, 0xffc1, 0xffc2];

function sizeOfJpeg(bytes: Buffer): Size | undefined {
  if (bytes.toString("hex", 0, 2) !== "ffd8") return undefined;
  for (let at = 2; at + 9 <= bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2)) {
    if (frameMarkers.includes(bytes.readUInt16BE(at)))
      return { width: bytes.readUInt16BE(at + 7), height: bytes.readUInt16BE(at + 5) };
  }
  return undefined;
}
