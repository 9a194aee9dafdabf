use stepwell_sdk::{Result, events, variables};

stepwell_sdk::task!(greet);

fn greet() -> Result<()> {
    let name: String = variables::get("$Package::Name")?;
    if name.is_empty() {
        Err("there is nobody to greet")?;
    }

    let greeting = format!("Hello, {name}!");
    events::information(&greeting);
    variables::set("Greeting", greeting)?;
    Ok(())
}
