const TIMEOUT = 45_000;
const KEPT = 3;
const recent = new Map();

function download(url) {
  return new Promise((resolve) => {
    const image = new Image();
    // Dropping the source ends a stalled download, which a new one would otherwise wait behind.
    const timer = setTimeout(() => image.removeAttribute("src"), TIMEOUT);
    image.src = url;
    image
      .decode()
      .then(
        () => resolve(image),
        () => resolve(null),
      )
      .finally(() => clearTimeout(timer));
  });
}

/** Resolves to an image that is ready to paint, or to null. */
export async function loadPicture(url) {
  const image = await recent.get(url);
  if (image) return image;
  recent.set(url, download(url));
  if (recent.size > KEPT) recent.delete(recent.keys().next().value);
  return recent.get(url);
}

export function preload(url) {
  loadPicture(url);
}
