//! A WASI command that knows nothing of Stepwell, and mostly behaves badly.
#![expect(clippy::infinite_iter, reason = "the host is to end these")]

mod files;

use std::hint::black_box;
use std::io::Write;
use std::time::Duration;

use wasip2::clocks::monotonic_clock::subscribe_duration;

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let number = |at: usize| args[at].parse::<usize>().unwrap();
    match args[0].as_str() {
        "echo" => println!("{:?} {:?}", &args[1..], std::env::vars().collect::<Vec<_>>()),
        "exit" => {
            eprintln!("last words");
            std::process::exit(number(1) as i32);
        }
        "panic" => panic!("out of cheese"),
        "quote-a-panic" => eprintln!("thread 'main' panicked at old.rs:1:1:\nlast week"),
        "stdin" => println!("{:?}", std::io::read_to_string(std::io::stdin()).unwrap()),
        "socket" => println!("{}", refuses_sockets()),
        "spin" => loop {
            black_box(());
        },
        "sleep" => std::thread::sleep(Duration::from_secs(600)),
        "fill" => {
            let mut block = vec![0_u8; number(1)];
            loop {
                black_box(&mut block).fill(1);
            }
        }
        "random" => loop {
            wasip2::random::random::get_random_bytes(number(1) as u64);
        },
        "poll" => {
            let ready: Vec<_> = (0..400).map(|_| subscribe_duration(0)).collect();
            let list: Vec<_> = ready.iter().cycle().take(number(1)).collect();
            loop {
                wasip2::io::poll::poll(&list);
            }
        }
        "flood" => loop {
            println!("{}", "x".repeat(number(1)));
        },
        "endless-line" => loop {
            std::io::stdout().write_all(&[b'x'; 4096]).unwrap();
        },
        "bytewise" => {
            for byte in args[1].repeat(number(2)).bytes() {
                std::io::stdout().write_all(&[byte]).and_then(|()| std::io::stdout().flush()).unwrap();
            }
        }
        "hoard" => {
            let mut blocks = Vec::new();
            loop {
                black_box(&mut blocks).push(vec![1_u8; 1 << 20]);
            }
        }
        "make-do" => println!("{}", black_box(&mut Vec::<u8>::new()).try_reserve(1 << 30).is_err()),
        "handles" => loop {
            std::mem::forget(subscribe_duration(0));
        },
        "recurse" => recurse::<1>(),
        "recurse-with-large-frames" => recurse::<4096>(),
        behaviour => files::behave(behaviour, &args[1..]),
    }
}

#[allow(unconditional_recursion)]
fn recurse<const FRAME: usize>() {
    let frame = [0_u8; FRAME];
    black_box(&frame);
    recurse::<FRAME>();
    black_box(&frame);
}

/// Makes no connection: even creating a socket must fail.
fn refuses_sockets() -> bool {
    use wasip2::sockets::network::IpAddressFamily::Ipv4;
    use wasip2::sockets::{instance_network, ip_name_lookup, tcp_create_socket, udp_create_socket};

    tcp_create_socket::create_tcp_socket(Ipv4).is_err()
        && udp_create_socket::create_udp_socket(Ipv4).is_err()
        && ip_name_lookup::resolve_addresses(&instance_network::instance_network(), "localhost").is_err()
}
