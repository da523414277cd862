//! Sockets, as a source of inputs. Each call may fail, and none reaches a network.

use pathfold_ir::{IntKind, Scalar};
use pathfold_smt::BinaryOp;

use super::descriptors::SOCKET;
use super::errno::ENETDOWN;
use super::text::{Letter, Letters};
use super::{Invocation, MINUS_ONE, Model, ZERO};
use crate::inputs::{Ask, InputType};
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::value::{Value, Word};

const LONGEST_MESSAGE: u64 = 4096;
/// That of a `struct sockaddr_in`.
const ADDRESS_SIZE: u64 = 16;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "socket" => {
            |machine, call| if fails(machine, call)? { Ok(MINUS_ONE) } else { machine.new_descriptor(SOCKET) }
        }
        "bind" | "connect" => |machine, call| with_block(machine, call, 1),
        "setsockopt" => |machine, call| with_block(machine, call, 3),
        "listen" | "shutdown" => status,
        "accept" => accept,
        "recv" => receive,
        "recvfrom" => receive_from,
        "send" | "sendto" => send,
        "htons" | "ntohs" | "__bswap_16" => |machine, call| swap_bytes(machine, call, 16),
        "htonl" | "ntohl" | "__bswap_32" => |machine, call| swap_bytes(machine, call, 32),
        "inet_addr" => |machine, call| Ok(Value::Known(parse_address(machine, call, 0)?.unwrap_or(u64::MAX))),
        "inet_aton" => |machine, call| store_address(machine, call, 0),
        "inet_pton" => |machine, call| match machine.known_argument(call, 0, "a family")? {
            2 => store_address(machine, call, 1),
            _ => machine.unsupported("inet_pton for a family other than AF_INET"),
        },
        _ => return None,
    })
}

/// A real run has no network.
fn fails(machine: &mut Machine, call: &Invocation) -> Step<bool> {
    machine.integer_argument(call, 0, Scalar::INT)?;
    let fails = machine.is_real_run() || machine.fails(call)?;
    machine.set_errno_if(Word::truth(fails), ENETDOWN)?;
    Ok(fails)
}

fn status(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    if fails(machine, call)? { Ok(MINUS_ONE) } else { ZERO }
}

/// For a call that is given a block at an index, and then its size. Padding in it may be uninitialised.
fn with_block(machine: &mut Machine, call: &Invocation, index: usize) -> Step<Value> {
    let size = machine.size_argument(call, index + 1)?;
    machine.access(call.argument(index), size, Access::Read)?;
    status(machine, call)
}

fn accept(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    if fails(machine, call)? {
        return Ok(MINUS_ONE);
    }
    give_peer(machine, call, 1)?;
    machine.new_descriptor(SOCKET)
}

/// Fills in the optional address at an index, and then its size.
fn give_peer(machine: &mut Machine, call: &Invocation, index: usize) -> Step {
    let Some(address) = machine.optional_argument(call, index)? else { return Ok(()) };
    let room = machine.load(call.argument(index + 1), Scalar::INT)?;
    let room = machine.use_value(room, 32)?;
    store_inputs(machine, call, index, address, machine.resize(room, 64, false), ADDRESS_SIZE)?;
    machine.store(call.argument(index + 1), Scalar::INT, Value::Known(ADDRESS_SIZE))
}

fn store_inputs(
    machine: &mut Machine,
    call: &Invocation,
    index: usize,
    target: Value,
    count: Word,
    most: u64,
) -> Step {
    let (name, most) = (machine.argument_text(call, index), most.min(machine.range(count).1));
    let letter = |index| {
        let (name, guard) = (format!("{name}[{index}]"), machine.below(Word::size(index), count));
        let code = machine
            .input(Ask { name: &name, source: call.name, guard }, InputType::Int(IntKind::UnsignedChar));
        Letter { is_there: guard, code }
    };
    let letters = Letters((0..most).map(letter).collect());
    machine.store_letters(Word::TRUE, target, 1, &letters)
}

/// Any number of bytes up to the size that is given.
pub(super) fn receive(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (target, size) = (machine.pointer_argument(call, 1)?, machine.size_argument(call, 2)?);
    if fails(machine, call)? {
        return Ok(MINUS_ONE);
    }
    if machine.range(size).1 > LONGEST_MESSAGE {
        machine.ledger.assume(&format!("one call reads at most {LONGEST_MESSAGE} bytes of input"));
    }
    let (name, most) = (machine.receiver_name(), machine.range(size).1.min(LONGEST_MESSAGE));
    let count = machine.narrow_input(Ask::new(&name, call.name), InputType::Int(IntKind::Long), 16);
    let is_possible = machine.and(machine.at_most(count, size), machine.at_most(count, Word::size(most)));
    machine.assume(is_possible, |_| format!("{} gives more bytes than it is asked for", call.name))?;
    if !machine.happens("some bytes", machine.not(machine.is(count, 0)), "the peer has closed")? {
        return ZERO;
    }
    store_inputs(machine, call, 1, target, count, most)?;
    Ok(count.into())
}

fn receive_from(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let count = receive(machine, call)?;
    if count != MINUS_ONE {
        give_peer(machine, call, 4)?;
    }
    Ok(count)
}

pub(super) fn send(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let size = machine.size_argument(call, 2)?;
    machine.access(call.argument(1), size, Access::Read)?;
    machine.ledger.assume("a socket sends all that it is given, or fails");
    let is_checked = call.call.to.is_some();
    Ok(if is_checked && fails(machine, call)? { MINUS_ONE } else { size.into() })
}

fn swap_bytes(machine: &mut Machine, call: &Invocation, bits: u8) -> Step<Value> {
    let word = machine.integer_argument(call, 0, Scalar::Int { bits, signed: false })?;
    let join = |high, low| machine.binary(BinaryOp::Concat, high, machine.extract(word, low, 8));
    let swapped = (8..bits).step_by(8).fold(machine.extract(word, 0, 8), join);
    Ok(machine.resize(swapped, 64, false).into())
}

/// Four decimal numbers with dots, in the network's byte order.
fn parse_address(machine: &mut Machine, call: &Invocation, index: usize) -> Step<Option<u64>> {
    let Some(text) = machine.constant_string(call.argument(index))? else {
        return machine.unsupported(&format!("{} of text that depends on inputs", call.name));
    };
    let bytes = text.split('.').map(|part| part.parse::<u8>().ok()).collect::<Option<Vec<_>>>();
    Ok(bytes.and_then(|bytes| bytes.try_into().ok()).map(|bytes| u32::from_le_bytes(bytes).into()))
}

fn store_address(machine: &mut Machine, call: &Invocation, index: usize) -> Step<Value> {
    let Some(address) = parse_address(machine, call, index)? else { return ZERO };
    machine.store(call.argument(index + 1), Scalar::INT, Value::Known(address))?;
    Ok(Value::Known(1))
}
