/** Only the header, which is all that is read of a picture. */
export function png(width: number, height: number): Buffer {
  const bytes = Buffer.from(`89504e470d0a1a0a0000000d49484452${"00".repeat(13)}`, "hex");
  bytes.writeUInt32BE(width, 16);
  bytes.writeUInt32BE(height, 20);
  return bytes;
}

export function jpeg(width: number, height: number, comment = Buffer.alloc(0)): Buffer {
  const word = (value: number) => [value >> 8, value & 255];
  const frame = [0xff, 0xc0, ...word(11), 8, ...word(height), ...word(width), 1, 1, 0x11, 0];
  return Buffer.from([0xff, 0xd8, 0xff, 0xfe, ...word(comment.length + 2), ...comment, ...frame]);
}
