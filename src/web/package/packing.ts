/** The bytes that were gzipped and then written in base64. */
export async function unpack(base64: string): Promise<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) {
    bytes[index] = text.charCodeAt(index);
  }
  return pipe(bytes, new DecompressionStream("gzip"));
}

/** The reverse of `unpack`. */
export async function pack(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  // Each byte is an argument of the call, and engines allow only so many.
  const CHUNK = 8192;
  const zipped = new Uint8Array(await pipe(bytes, new CompressionStream("gzip")));
  let text = "";
  for (let start = 0; start < zipped.length; start += CHUNK) {
    text += String.fromCharCode(...zipped.subarray(start, start + CHUNK));
  }
  return btoa(text);
}

/** WebKit's workers cannot read a Blob in a page that was opened from a file, so the stream is made by hand. */
function pipe(bytes: Uint8Array<ArrayBuffer>, through: GenericTransformStream): Promise<ArrayBuffer> {
  const source = new ReadableStream({
    start(controller) {
      controller.enqueue(bytes);
      controller.close();
    },
  });
  return new Response(source.pipeThrough(through)).arrayBuffer();
}
