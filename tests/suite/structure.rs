//! The shape of the source that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use tfmend::stores::Store;

/// The files that list the stores.
const REGISTRATIONS: &[&str] = &[
    "stores/mod.rs",
    "stores/registry.rs",
    "cloud/registry.rs",
    "evidence/log/stores.rs",
    "diagnosis/stores/mod.rs",
    "diagnosis/log/stores.rs",
    "diagnosis/rules/mod.rs",
];
const DEMO: &str = "workflow/demo/";

/// A path from the crate's root.
type ItemPath = Vec<String>;

struct Module {
    /// Relative to `src`.
    file: String,
    /// The text, with each comment line left empty.
    code: String,
    /// The paths in `use` declarations as they are written, by the name that each brings in.
    imports: Vec<(String, ItemPath)>,
    /// The paths that the code depends on: those above but for re-exports, and those that it spells in place.
    used: Vec<ItemPath>,
}

static MODULES: LazyLock<BTreeMap<ItemPath, Module>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut modules, mut waiting) = (BTreeMap::new(), vec![root.clone()]);
    while let Some(path) = waiting.pop() {
        let file = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        if path.is_dir() {
            waiting.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if let Some(name) = file.strip_suffix(".rs").filter(|name| !["lib", "main"].contains(name)) {
            let name = name.trim_end_matches("/mod").split('/').map(str::to_owned).collect();
            modules.insert(name, Module::read(file, &fs::read_to_string(path).unwrap()));
        }
    }
    modules
});

impl Module {
    fn read(file: String, text: &str) -> Self {
        static USE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^\s*(pub(?:\([^)]*\))? )?use ([^;]+);").unwrap());
        static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[a-z_][a-z0-9_]*(::[A-Za-z0-9_]+)+").unwrap());
        let lines: Vec<_> =
            text.lines().map(|line| if line.trim_start().starts_with("//") { "" } else { line }).collect();
        // Unit tests come last, and are no part of the program.
        let code = lines.join("\n").split("\n#[cfg(test)]\nmod tests").next().unwrap().to_owned();
        let (mut imports, mut used) = (Vec::new(), Vec::new());
        for declaration in USE.captures_iter(&code) {
            let paths = expand(&declaration[2]);
            used.extend(paths.iter().filter(|_| declaration.get(1).is_none()).map(|(_, path)| path.clone()));
            imports.extend(paths);
        }
        used.extend(PATH.find_iter(&USE.replace_all(&code, "")).map(|path| segments(path.as_str())));
        Self { file, code, imports, used }
    }
}

fn segments(path: &str) -> ItemPath {
    path.split("::").map(|segment| segment.trim().to_owned()).filter(|it| !it.is_empty() && it != "self").collect()
}

/// Each path in a `use` tree, with the name that it gets.
fn expand(tree: &str) -> Vec<(String, ItemPath)> {
    let (mut prefixes, mut paths) = (Vec::new(), Vec::new());
    for piece in format!("{tree},").split_inclusive(['{', '}', ',']) {
        let (text, delimiter) = piece.split_at(piece.len() - 1);
        let (text, alias) = text.split_once(" as ").map_or((text, None), |(text, alias)| (text, Some(alias.trim())));
        if delimiter == "{" {
            prefixes.push(segments(text));
        } else if !text.trim().is_empty() {
            let path = [prefixes.concat(), segments(text)].concat();
            paths.push((alias.unwrap_or(path.last().unwrap()).to_owned(), path));
        }
        if delimiter == "}" {
            prefixes.pop();
        }
    }
    paths
}

/// The module that defines what `path` means inside `from`, through any re-exports. `None` is another crate.
fn defining_module(from: &[String], path: &[String]) -> Option<ItemPath> {
    let mut module = from.to_vec();
    for (index, segment) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(segment)].concat();
        let import = MODULES.get(&module).and_then(|it| it.imports.iter().find(|(name, _)| name == segment));
        match (segment.as_str(), import) {
            ("crate", _) => module.clear(),
            ("super", _) => _ = module.pop(),
            _ if MODULES.contains_key(&child) => module = child,
            (_, Some((_, import))) if import[0] != *segment => module = defining_module(&module, import)?,
            _ if index == 0 => return None,
            _ => break,
        }
    }
    Some(module)
}

fn dependencies(name: &[String]) -> BTreeSet<ItemPath> {
    let defining = MODULES[name].used.iter().filter_map(|path| defining_module(name, path));
    defining.filter(|other| other != name && !other.is_empty()).collect()
}

#[track_caller]
fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn only_a_stores_own_files_name_it() {
    let mut faults = Vec::new();
    for store in Store::ALL {
        let (variant, provider) = (format!("{store:?}"), store.provider());
        let own = variant.to_lowercase();
        let in_code = format!(r"\b(Store|Target)::{variant}\b|\b{own}::|::{own}\b");
        let in_text = format!(r#""([^"]*[^"{{a-z_])?{provider}_[a-z"]"#);
        let types: Vec<_> = store.types().iter().map(|row| row.name).collect();
        let for_shared = Regex::new(&format!("{in_code}|{in_text}")).unwrap();
        // One store's attribute may begin as another's types do: Azure has `vault_uri`.
        let for_other_stores = Regex::new(&format!(r"{in_code}|\b({})\b", types.join("|"))).unwrap();
        for (name, Module { file, code, .. }) in MODULES.iter() {
            if name.contains(&own) || REGISTRATIONS.contains(&file.as_str()) || file.starts_with(DEMO) {
                continue;
            }
            let is_of_a_store = Store::ALL.iter().any(|other| name.contains(&format!("{other:?}").to_lowercase()));
            let pattern = if is_of_a_store { &for_other_stores } else { &for_shared };
            let is_help_example = |line: &str| line.trim_start().starts_with("tfmend ");
            let lines = code.lines().zip(1..).filter(|(line, _)| pattern.is_match(line) && !is_help_example(line));
            faults.extend(lines.map(|(line, number)| format!("src/{file}:{number} names {store}: {}", line.trim())));
        }
    }
    assert_none(faults);
}

#[test]
fn each_module_imports_only_from_those_above_it() {
    let manual = include_str!("../../docs/architecture.md");
    let rows = manual.lines().skip_while(|line| *line != "| module | job |").take_while(|line| line.starts_with('|'));
    let order: Vec<_> = rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    let rank = |name: &ItemPath| order.iter().position(|it| *it == name[0]).expect("the table lists each module");
    let mut faults = Vec::new();
    for (name, module) in MODULES.iter() {
        let below = dependencies(name).into_iter().filter(|other| rank(other) > rank(name));
        faults.extend(below.map(|other| format!("src/{} imports {}", module.file, other.join("::"))));
    }
    assert_none(faults);
}

/// The shortest circle of imports through each file under `folder` that is in one.
fn circles(folder: &str) -> Vec<String> {
    let folder = segments(folder);
    let within = MODULES.keys().filter(|name| name.starts_with(&folder));
    let graph: BTreeMap<_, _> = within.map(|name| (name, dependencies(name))).collect();
    assert!(graph.values().flatten().any(|other| graph.contains_key(other)), "no import was understood");
    let circle_through = |start: &ItemPath| {
        let (mut routes, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
        while let Some(route) = routes.pop_front() {
            for next in graph.get(route.last().unwrap()).into_iter().flatten().filter(|&next| seen.insert(next)) {
                let longer = [&route[..], &[next]].concat();
                if next == start {
                    return Some(longer.iter().map(|name| &*MODULES[*name].file).collect::<Vec<_>>().join(" -> "));
                }
                routes.push_back(longer);
            }
        }
        None
    };
    graph.keys().filter_map(|start| circle_through(start)).collect()
}

#[test]
fn the_diagnosis_has_no_import_circle() {
    assert_none(circles("diagnosis"));
}

#[test]
fn the_log_reader_has_no_import_circle() {
    assert_none(circles("evidence::log"));
}

#[test]
fn no_type_name_has_two_meanings() {
    let definition = Regex::new(r"(?m)^(?:pub(?:\([^)]*\))? )?(?:struct|enum|trait|type) (\w+)").unwrap();
    let stores: Vec<_> = Store::ALL.iter().map(|store| format!("{store:?}").to_lowercase()).collect();
    // Each store, and each platform, has its own type for one and the same job.
    let is_shared = |name: &ItemPath| !name.iter().any(|part| stores.contains(part) || part == "portable");
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for module in MODULES.iter().filter(|(name, _)| is_shared(name)).map(|(_, module)| module) {
        for found in definition.captures_iter(&module.code) {
            files.entry(found[1].to_owned()).or_default().push(&*module.file);
        }
    }
    let repeated = files.into_iter().filter(|(_, files)| files.len() > 1);
    assert_none(repeated.map(|(name, files)| format!("{name} is defined in {}", files.join(" and "))).collect());
}
