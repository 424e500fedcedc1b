/** A phone's keyboard covers the page instead of shrinking it, so the page is fitted to what is left. */
export function fitAboveKeyboard() {
  function fit() {
    const { height, offsetTop, scale } = visualViewport;
    const isCovered = scale < 1.01 && document.documentElement.clientHeight - height > 1;
    Object.assign(document.body.style, {
      height: isCovered ? `${height}px` : "",
      marginTop: isCovered ? `${offsetTop}px` : "",
    });
    document.body.classList.toggle("cramped", height * scale < 450);
  }
  visualViewport.addEventListener("resize", fit);
  visualViewport.addEventListener("scroll", fit);
  fit();
}
