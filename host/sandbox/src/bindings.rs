//! Generated from `wit/`. An interface that reaches outside generates its own, and maps `types` to these.

wasmtime::component::bindgen!({
    path: "../../wit",
    inline: "
        package stepwell:host;

        world core {
            use stepwell:dts/types@1.0.0.{outcome, error};

            import stepwell:dts/events@1.0.0;
            import stepwell:dts/variables@1.0.0;
            import stepwell:dts/connections@1.0.0;

            export run: func() -> result<outcome, error>;
        }
    ",
    world: "stepwell:host/core",
    imports: {
        "stepwell:dts/variables.get": trappable,
        "stepwell:dts/connections.get": trappable,
        default: async | trappable,
    },
    exports: { default: async },
});

pub use stepwell::dts::{connections, events, types, variables};
