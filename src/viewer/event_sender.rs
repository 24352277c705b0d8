//! The sender through which other threads report to the event thread.
//!
//! Each module defines its own type of event, and is given a sender of that type. Its owner makes the sender with
//! [`EventSender::wrapping`], so all events end up in the event loop's one queue, in the order that they were sent.

use std::sync::Arc;

use winit::event_loop::EventLoop;

/// Lets any thread send events of type `E` to the event thread.
pub struct EventSender<E>(Arc<dyn Fn(E) + Send + Sync>);

impl<E: 'static> EventSender<E> {
    pub fn new(send: impl Fn(E) + Send + Sync + 'static) -> Self {
        Self(Arc::new(send))
    }

    pub fn to_event_loop(event_loop: &EventLoop<E>) -> Self
    where
        E: Send,
    {
        let proxy = event_loop.create_proxy();
        // Sending fails only after the window has closed, when nobody needs the event.
        Self::new(move |event| drop(proxy.send_event(event)))
    }

    pub fn send(&self, event: E) {
        (self.0)(event);
    }

    /// Returns a sender of another type of event, which converts each event with `wrap` and sends it through this one.
    pub fn wrapping<Inner: 'static>(&self, wrap: impl Fn(Inner) -> E + Send + Sync + 'static) -> EventSender<Inner> {
        let outer = self.clone();
        EventSender::new(move |event| outer.send(wrap(event)))
    }
}

// The derived implementation would require `E: Clone`.
impl<E> Clone for EventSender<E> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}
