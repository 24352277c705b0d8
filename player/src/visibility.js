// Shows the controls while the visitor moves the pointer or after a tap, and hides them again.

const IDLE_MILLISECONDS = 3000;
/** A finger that moves farther than this is dragging. */
const MAX_TAP_PIXELS = 10;
/** The time after a tap by which the browser has certainly sent its click event. */
const CLICK_DELAY_MILLISECONDS = 400;

/**
 * Installs the listeners that show the controls on pointer movement or a tap, and hide them after a few idle seconds.
 * Returns a function that shows the controls in the same way.
 */
export function autoHideControls() {
  const { classList } = document.body;
  let timer = 0;
  let isPointerOnControl = false;
  let touchStart = { x: 0, y: 0 };

  const hide = () => {
    if (!isPointerOnControl) classList.remove("awake");
  };
  const show = () => {
    classList.add("awake");
    clearTimeout(timer);
    timer = setTimeout(hide, IDLE_MILLISECONDS);
  };
  /** @param {Event} event */
  const isOnControl = ({ target }) => target instanceof Element && target.closest(".panel") !== null;

  addEventListener("pointermove", (event) => {
    isPointerOnControl = isOnControl(event);
    // The controls must not appear while the visitor is dragging on the image.
    if (isPointerOnControl || event.buttons === 0) show();
  });
  addEventListener("pointerdown", (event) => {
    isPointerOnControl = isOnControl(event);
    touchStart = { x: event.clientX, y: event.clientY };
  });
  // This also fires when a finger lifts or starts to scroll.
  document.documentElement.addEventListener("pointerleave", () => {
    if (isPointerOnControl) show();
    isPointerOnControl = false;
  });
  // A tap shows the controls only once its click is over. Otherwise the click would land on a button that was hidden.
  addEventListener("click", show);
  addEventListener("pointerup", (event) => {
    const distance = Math.hypot(event.clientX - touchStart.x, event.clientY - touchStart.y);
    if (event.pointerType === "touch" && distance < MAX_TAP_PIXELS) setTimeout(show, CLICK_DELAY_MILLISECONDS);
  });
  addEventListener("input", show);
  addEventListener("scroll", (event) => {
    if (isOnControl(event)) show();
  }, { capture: true });
  return show;
}
