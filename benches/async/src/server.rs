//! A small service on tokio. Clients on loopback send numbers, and get each one's answer.

use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufStream};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::contenders::Spawnable;

const CLIENTS: usize = 8;
const ROUNDS: usize = 50;

/// The requests that [`run`] makes.
pub const fn requests(pipeline: usize) -> usize {
    CLIENTS * ROUNDS * pipeline
}

/// Runs the server and its clients, which each send `pipeline` requests at a time. Gives the sum of
/// the answers.
pub async fn run(stack: Arc<impl Spawnable>, pipeline: usize) -> std::io::Result<u64> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let mut tasks = JoinSet::new();
    for _ in 0..CLIENTS {
        let client = TcpStream::connect(listener.local_addr()?).await?;
        let (server, _) = listener.accept().await?;
        tasks.spawn(ask(buffered(client)?, pipeline));
        tasks.spawn(answer(buffered(server)?, stack.clone(), pipeline));
    }
    tasks.join_all().await.into_iter().sum()
}

fn buffered(stream: TcpStream) -> std::io::Result<BufStream<TcpStream>> {
    stream.set_nodelay(true)?;
    Ok(BufStream::new(stream))
}

async fn ask(mut stream: BufStream<TcpStream>, pipeline: usize) -> std::io::Result<u64> {
    let mut sum = 0;
    for _ in 0..ROUNDS {
        for request in 0..pipeline as u64 {
            stream.write_u64(request).await?;
        }
        stream.flush().await?;
        for _ in 0..pipeline {
            sum += stream.read_u64().await?;
        }
    }
    Ok(sum)
}

async fn answer(
    mut stream: BufStream<TcpStream>,
    stack: Arc<impl Spawnable>,
    pipeline: usize,
) -> std::io::Result<u64> {
    for _ in 0..ROUNDS {
        for _ in 0..pipeline {
            let request = stream.read_u64().await?;
            stream.write_u64(stack.call_anywhere(request).await).await?;
        }
        stream.flush().await?;
    }
    Ok(0)
}
