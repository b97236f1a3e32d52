use super::call::CallId;
use super::locks::LockId;
use super::requests::RequestId;

/// The limits on calls, requests, steps and memory keep each of them within its bits.
const KIND_BITS: u32 = 3;
const STEP_BITS: u32 = 8;

/// Something that follows from an earlier request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// A call goes on, unless something else has woken it since.
    Resume {
        call: CallId,
    },
    StartStep {
        request: RequestId,
        step: u32,
    },
    /// A failed transaction begins again.
    Restart {
        request: RequestId,
    },
    /// A lock goes to the next call that waits for it.
    HandOver {
        lock: LockId,
    },
    /// A worker of a closed loop is free.
    Turn {
        stream: u32,
    },
    /// A closed loop's number of workers changes.
    Staff {
        stream: u32,
    },
    /// The run has outgrown a limit.
    Abort,
}

impl Event {
    /// The event in 32 bits, so that the agenda can order plain numbers.
    #[inline(always)]
    pub fn pack(self) -> u32 {
        let (kind, subject) = match self {
            Self::Resume { call } => (0, call),
            Self::StartStep { request, step } => (1, (request << STEP_BITS) | step),
            Self::Restart { request } => (2, request),
            Self::HandOver { lock } => (3, lock),
            Self::Turn { stream } => (4, stream),
            Self::Staff { stream } => (5, stream),
            Self::Abort => (6, 0),
        };
        debug_assert_eq!(Self::unpack((subject << KIND_BITS) | kind), self);
        (subject << KIND_BITS) | kind
    }

    #[inline(always)]
    pub fn unpack(bits: u32) -> Self {
        let subject = bits >> KIND_BITS;
        match bits % (1 << KIND_BITS) {
            0 => Self::Resume { call: subject },
            1 => Self::StartStep { request: subject >> STEP_BITS, step: subject % (1 << STEP_BITS) },
            2 => Self::Restart { request: subject },
            3 => Self::HandOver { lock: subject },
            4 => Self::Turn { stream: subject },
            5 => Self::Staff { stream: subject },
            _ => Self::Abort,
        }
    }
}
