//! Sockets, as a source of inputs. Each call may fail, and none reaches a network.

use pathfold_exec::{Access, Step};
use pathfold_ir::{IntKind, Scalar};
use pathfold_smt::BinaryOp;
use pathfold_state::{Ask, InputType, Value, Word};
use pathfold_wire::Size;

use super::descriptors::SOCKET;
use super::errno::ENETDOWN;
use super::stream::{MOST_FILLED, worth_making};
use super::text::{Letter, Letters};
use super::{MINUS_ONE, Model, ZERO};
use crate::Call;

/// That of a `struct sockaddr_in`.
const ADDRESS_SIZE: u64 = 16;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "socket" => |call| if fails(call)? { Ok(MINUS_ONE) } else { call.new_descriptor(SOCKET) },
        "bind" | "connect" => |call| with_block(call, 1),
        "setsockopt" => |call| with_block(call, 3),
        "listen" | "shutdown" => status,
        "accept" => accept,
        "recv" => receive,
        "recvfrom" => receive_from,
        "send" | "sendto" => send,
        "htons" | "ntohs" | "__bswap_16" => |call| swap_bytes(call, 16),
        "htonl" | "ntohl" | "__bswap_32" => |call| swap_bytes(call, 32),
        "inet_addr" => |call| Ok(Value::Known(parse_address(call, 0)?.unwrap_or(u64::MAX))),
        "inet_aton" => |call| store_address(call, 0),
        "inet_pton" => |call| match call.known_argument(0, "a family")? {
            2 => store_address(call, 1),
            _ => call.unsupported("inet_pton for a family other than AF_INET"),
        },
        _ => return None,
    })
}

/// A real run has no network.
fn fails(call: &mut Call) -> Step<bool> {
    call.integer_argument(0, Scalar::INT)?;
    let fails = call.is_real_run() || call.fails()?;
    call.set_errno_if(Word::truth(fails), ENETDOWN)?;
    Ok(fails)
}

fn status(call: &mut Call) -> Step<Value> {
    if fails(call)? { Ok(MINUS_ONE) } else { ZERO }
}

/// For a call that is given a block at an index, and then its size. Padding in it may be uninitialised.
fn with_block(call: &mut Call, index: usize) -> Step<Value> {
    let size = call.size_argument(index + 1)?;
    call.access(call.argument(index), size, Access::Read)?;
    status(call)
}

fn accept(call: &mut Call) -> Step<Value> {
    if fails(call)? {
        return Ok(MINUS_ONE);
    }
    give_peer(call, 1)?;
    call.new_descriptor(SOCKET)
}

/// Fills in the optional address at an index, and then its size.
fn give_peer(call: &mut Call, index: usize) -> Step {
    let Some(address) = call.optional_argument(index)? else { return Ok(()) };
    let room = call.load(call.argument(index + 1), Scalar::INT)?;
    let room = call.use_value(room, 32)?;
    store_inputs(call, index, address, call.resize(room, 64, false), ADDRESS_SIZE)?;
    call.store(call.argument(index + 1), Scalar::INT, Value::Known(ADDRESS_SIZE))
}

fn store_inputs(call: &mut Call, index: usize, target: Value, count: Word, most: u64) -> Step {
    let (name, most) = (call.argument_text(index), most.min(call.range(count).1));
    let letter = |index| {
        let (name, guard) = (format!("{name}[{index}]"), call.below(Word::size(index), count));
        let code =
            call.input(Ask { name: &name, source: call.name, guard }, InputType::Int(IntKind::UnsignedChar));
        Letter { is_there: guard, code }
    };
    let letters = Letters((0..most).map(letter).collect());
    call.store_letters(Word::TRUE, target, 1, &letters)
}

/// Any number of bytes up to the size that is given.
pub(super) fn receive(call: &mut Call) -> Step<Value> {
    let (target, size) = (call.pointer_argument(1)?, call.size_argument(2)?);
    if fails(call)? {
        return Ok(MINUS_ONE);
    }
    let (name, bits) = (call.receiver_name(), count_bits(call, size));
    let count = call.narrow_input(Ask::new(&name, call.name), InputType::Int(IntKind::Long), bits);
    let (function, is_possible) = (call.name, call.at_most(count, size));
    call.assume(is_possible, |_| format!("{function} gives more bytes than it is asked for"))?;
    if !call.happens("some bytes", call.not(call.is(count, 0)), "the peer has closed")? {
        return ZERO;
    }
    let area = call.access(target, count, Access::Write)?;
    let reach = call.range(count).1.min(call.room(&area));
    let most = if call.is_concrete() { reach } else { worth_making(call, reach) };
    // Off-by-one faults need a message that fills the buffer, however large that is.
    let sides = [("a short message", Word::TRUE), ("a message that fills the buffer", call.is(count, reach))];
    if most < reach && reach <= MOST_FILLED && call.variation(&sides)? == 1 {
        store_inputs(call, 1, target, Word::size(reach), reach)?;
        return Ok(Value::Known(reach));
    }
    if most < reach {
        call.keep_within(Size::Bytes, most, call.below(Word::size(most), count))?;
    }
    store_inputs(call, 1, target, count, most)?;
    Ok(count.into())
}

/// Linux moves less than 2 GiB in one call.
fn count_bits(call: &mut Call, size: Word) -> u8 {
    if call.range(size).1 <= u16::MAX.into() { 16 } else { 31 }
}

/// Forks on whether a call moves some bytes, but fewer than it is asked to. Gives their number if so.
pub(super) fn short_count(call: &mut Call, size: Word) -> Step<Option<Word>> {
    let may_be_short = call.may(call.below(Word::size(1), size))?;
    if !may_be_short || !call.rarely_happens("is short", ["is not short", "is short"])? {
        return Ok(None);
    }
    let (name, bits) = (format!("the result of {}", call.excerpt()), count_bits(call, size).min(20));
    let count = call.narrow_input(Ask::new(&name, call.name), InputType::Int(IntKind::Long), bits);
    let is_short = call.and(call.not(call.is(count, 0)), call.below(count, size));
    let function = call.name;
    call.assume(is_short, |_| format!("{function} is not short"))?;
    Ok(Some(count))
}

fn receive_from(call: &mut Call) -> Step<Value> {
    let count = receive(call)?;
    if count != MINUS_ONE {
        give_peer(call, 4)?;
    }
    Ok(count)
}

pub(super) fn send(call: &mut Call) -> Step<Value> {
    let size = call.size_argument(2)?;
    call.access(call.argument(1), size, Access::Read)?;
    if call.site.to.is_none() {
        return Ok(size.into());
    }
    Ok(if fails(call)? { MINUS_ONE } else { short_count(call, size)?.unwrap_or(size).into() })
}

fn swap_bytes(call: &mut Call, bits: u8) -> Step<Value> {
    let word = call.integer_argument(0, Scalar::Int { bits, signed: false })?;
    let join = |high, low| call.binary(BinaryOp::Concat, high, call.extract(word, low, 8));
    let swapped = (8..bits).step_by(8).fold(call.extract(word, 0, 8), join);
    Ok(call.resize(swapped, 64, false).into())
}

/// Four decimal numbers with dots, in the network's byte order.
fn parse_address(call: &mut Call, index: usize) -> Step<Option<u64>> {
    let Some(text) = call.constant_string(call.argument(index))? else {
        return call.unsupported(&format!("{} of text that depends on inputs", call.name));
    };
    let bytes = text.split('.').map(|part| part.parse::<u8>().ok()).collect::<Option<Vec<_>>>();
    Ok(bytes.and_then(|bytes| bytes.try_into().ok()).map(|bytes| u32::from_le_bytes(bytes).into()))
}

fn store_address(call: &mut Call, index: usize) -> Step<Value> {
    let Some(address) = parse_address(call, index)? else { return ZERO };
    call.store(call.argument(index + 1), Scalar::INT, Value::Known(address))?;
    Ok(Value::Known(1))
}
