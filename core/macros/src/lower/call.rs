//! Calls. The compiler finds each callee's trace: by its path, or by the type that it belongs to.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprCall, ExprPath, Member, Path, Result};

use super::builtin::{self, PRIMITIVES};
use super::closure::Arguments;
use super::{Lowering, last_name, member_name, names_a_constant, ungroup, unsupported};

/// Other crates' free functions that device code has. Their traces check which function the name means.
const TWINNED: [&str; 7] = ["from_fn", "vec2", "vec3", "vec4", "dvec2", "dvec3", "dvec4"];

/// The associated function that traces `name`. The compiler's error names it, if there is none.
pub fn trace_name(name: &Ident) -> Ident {
    format_ident!("__{}_in_a_device_impl", name.unraw(), span = name.span())
}

impl Lowering {
    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Tokens> {
        let path = match ungroup(&call.func) {
            Expr::Path(path) => path,
            Expr::Closure(closure) => {
                let (declaration, called) = self.call_at_once(closure, call)?;
                return Ok(quote!({ #declaration #called }));
            }
            _ => {
                return unsupported(&call.func, "calling anything but a named function or closure");
            }
        };
        let (builder, support, name) =
            (self.builder.clone(), self.support.clone(), last_name(&path.path));
        if let Some(at) = self.stages.iter().position(|(stage, _)| stage == name) {
            let closure = self.stages.remove(at).1;
            let (declaration, called) = self.call_at_once(&closure, call)?;
            self.hoisted.extend(declaration);
            return Ok(called);
        }
        if self.closure_named(&call.func).is_some() {
            let (statements, values) = self.evaluate(&call.args)?;
            let traced = quote!(#builder.call_closure(#name, &[#(#values.erase()),*]));
            let traced = self.typed_as(quote!(#name.value()(#(#values.value()),*)), traced);
            return Ok(quote!({ #statements #traced }));
        }
        if names_a_constant(name) {
            return self.construct(path, call);
        }
        match path.path.get_ident() {
            Some(name) if self.kind_of(name).is_some() => {
                return unsupported(path, "calling a variable that holds no closure of its own");
            }
            Some(name) if self.function_name.as_ref() == Some(name) => {
                return unsupported(path, "recursion");
            }
            _ => {}
        }
        let arity = builtin::closure_arity(&name.to_string()).filter(|_| name == "from_fn");
        let Arguments { statements, real, tuple, typing, traced: arguments } =
            self.arguments(&call.args, arity)?;
        let (callee, trace, items, found) = (
            self.temporary(),
            self.temporary_at(name.span()),
            self.items_for(path),
            self.trace_of(path),
        );
        let traced = |arguments| quote_spanned!(name.span()=> #trace(#builder, #support::Callee::of(&#callee), #arguments));
        let expectation = traced(quote!(#tuple));
        let traced =
            self.typed_as(quote!({ #expectation; #typing #callee(#(#real),*) }), traced(arguments));
        Ok(quote!({ #statements let #callee = #path; let #trace = { #items #found }; #traced }))
    }

    /// A call of a constructor. Only that is a pattern too, so a function of such a name is refused.
    fn construct(&mut self, path: &ExprPath, call: &ExprCall) -> Result<Tokens> {
        let ((statements, values), made) = (self.evaluate(&call.args)?, self.temporary());
        let (support, position) = (&self.support, 0..values.len());
        let (name, check) = (
            last_name(&path.path).unraw().to_string(),
            self.confirm_constructor(&path.path, &made),
        );
        let traced = self.typed_as(
            quote!(#path(#(#values.value()),*)),
            self.call_at(
                last_name(&path.path).span(),
                "construct",
                quote!(#name, &[#((#support::Member::Nth(#position), #values.erase())),*]),
            ),
        );
        Ok(quote!({
            #statements
            let #made = #support::Sym::UNKNOWN;
            if false { loop {} if let #path(..) = #made.value() {} }
            #check
            if false { #made } else { #traced }
        }))
    }

    /// Statements that refuse a variant under another's name, which only an import can give it. `value` is of its type.
    pub(super) fn confirm_constructor(&self, path: &Path, value: &Ident) -> Option<Tokens> {
        let (name, builder, support) = (importable_name(path)?, &self.builder, &self.support);
        let other = match &*name {
            "Some" => quote!(::core::option::Option::None),
            "Ok" => quote!(::core::result::Result::Err(_)),
            "Err" => quote!(::core::result::Result::Ok(_)),
            _ => {
                let constructor = self.typed_as(quote!(#path), quote!(#support::Sym::UNKNOWN));
                return Some(quote!(#builder.confirm_constructor(#value, #name, #constructor);));
            }
        };
        Some(quote!(if false { loop {} match #value.value() { #path(_) | #other => {} } }))
    }

    /// The same for a variant with braces, which is told by the fields that are named.
    pub(super) fn confirm_fields<'m>(
        &self,
        path: &Path,
        value: &Ident,
        members: impl Iterator<Item = &'m Member>,
    ) -> Option<Tokens> {
        let (name, fields, builder) =
            (importable_name(path)?, members.map(member_name), &self.builder);
        Some(quote!(#builder.confirm_fields(#value, #name, &[#(#fields),*]);))
    }

    /// An expression for the function that traces the one at `path`.
    pub fn trace_of(&self, path: &ExprPath) -> Tokens {
        let (mut path, is_built_in, belongs_to_type) =
            (path.clone(), is_surely_built_in(path), belongs_to_type(path));
        let owner = owner_of(&path).cloned();
        let last = path.path.segments.last_mut().expect("a path has a segment");
        if belongs_to_type {
            let (is_of_trait, trace) = (
                builtin::operator_trait(&last.ident.to_string()) == owner,
                trace_name(&last.ident),
            );
            return match owner {
                Some(owner) if is_built_in => quote!(<#owner as __Builtin<_>>::#trace),
                Some(_) if is_of_trait => quote!(<_ as __Operator>::#trace),
                _ => {
                    last.ident = trace;
                    path.into_token_stream()
                }
            };
        }
        let (generics, span) = (std::mem::take(&mut last.arguments), last.ident.span());
        // The import takes the function's companion type if it has one. If not, the name still
        // means the type that `items_for` imported outside.
        quote_spanned!(span=> ({ use #path as __Callee; __Callee::__trace #generics }))
    }

    /// What must be in scope around [`trace_of`](Self::trace_of).
    pub fn items_for(&self, path: &ExprPath) -> Tokens {
        let (support, name) = (&self.support, last_name(&path.path));
        if !belongs_to_type(path) {
            let stand_in = if TWINNED.iter().any(|twinned| name == twinned) {
                quote!(intrinsic::#name)
            } else {
                quote!(builtin::Unmarked)
            };
            return quote_spanned!(name.span()=> use #support::#stand_in as __Callee;);
        }
        let (text, trace) = (name.unraw().to_string(), trace_name(name));
        let parameters = quote!(builder: &#support::Builder, callee: #support::Callee, arguments: #support::Sym<__A>);
        // A type's own function comes before any trait's, so a `#[device] impl` takes precedence over these.
        if let Some(which) = builtin::operator_trait(&text) {
            return quote! {
                trait __Operator {
                    #[track_caller]
                    fn #trace<__A: #support::overload::ByPath<#support::which::#which, __R, Owner = Self>, __R>(#parameters) -> #support::Sym<__R> {
                        builder.operate_by_path(#support::which::#which, #text, callee, arguments)
                    }
                }
                impl<T> __Operator for T {}
            };
        }
        // An array has no functions of its own.
        let mut classes = builtin::classes_of(&text).into_iter().map(|(class, _)| class);
        let built_in = classes.find(|class| class != "Items" && class != "Counted").map(|class| {
            quote! {
                trait __Builtin<Group> {
                    #[track_caller]
                    fn #trace<__A, __R: #support::DeviceValue>(#parameters) -> #support::Sym<__R> {
                        builder.builtin(#text, arguments)
                    }
                }
                impl<Group, T: #support::builtin::#class<Group>> __Builtin<Group> for T {}
            }
        });
        // A module named after a number type would lend its functions that type's traces.
        let check = owner_of(path).filter(|owner| !names_a_constant(owner)).map(|owner| {
            let arguments = &path.path.segments.last().expect("it has a name").arguments;
            quote_spanned!(name.span()=> #support::shadowing::same_function(&#path, &<#owner>::#name #arguments);)
        });
        quote!(#built_in #check)
    }
}

/// The last name, unless a type's comes before it.
fn importable_name(path: &Path) -> Option<String> {
    let is_of_type =
        path.segments.iter().nth_back(1).is_some_and(|owner| names_a_constant(&owner.ident));
    (!is_of_type).then(|| last_name(path).unraw().to_string())
}

fn owner_of(path: &ExprPath) -> Option<&Ident> {
    path.path
        .segments
        .iter()
        .nth_back(1)
        .filter(|_| path.qself.is_none())
        .map(|segment| &segment.ident)
}

/// Such as `f32::sqrt`, whatever traits have a function of that name.
fn is_surely_built_in(path: &ExprPath) -> bool {
    let is_method = impel_ir::Method::named(&last_name(&path.path).to_string()).is_some();
    is_method
        && owner_of(path).is_some_and(|owner| PRIMITIVES.iter().any(|primitive| owner == primitive))
}

/// `Type::function`, as against `module::function`.
fn belongs_to_type(path: &ExprPath) -> bool {
    path.qself.is_some()
        || owner_of(path)
            .is_some_and(|owner| names_a_constant(owner) || PRIMITIVES.iter().any(|it| owner == it))
}
