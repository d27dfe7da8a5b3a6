(* The words of the theorems on all interpolants and on all runs of gradient descent. Weights are a list of reals. *)

From Coq Require Import Reals List.
From Coquelicot Require Import Coquelicot.
From Claims Require Import Definitions.
Open Scope R_scope.

Record task := {
  weight_count : nat;                     (* p *)
  allowed : list R -> Prop;               (* the set Theta *)
  outputs : list R -> list R -> list R;   (* from the weights and an input *)
  data : list (list R * list R)           (* m inputs, each with its label *)
}.

(* m k *)
Definition equation_count T := length (flat_map snd (data T)).

(* The set M. *)
Definition interpolant T p :=
  length p = weight_count T /\ allowed T p /\ forall x y, In (x, y) (data T) -> outputs T p x = y.

Definition path_connected (M : list R -> Prop) :=
  forall p q, M p -> M q -> exists path : R -> list R,
    path 0 = p /\ path 1 = q /\
    forall t, 0 <= t <= 1 -> M (path t) /\ forall j, continuous (fun s => item (path s) j) t.

(* Each output on the data beside its label, and then their differences. *)
Definition on_data T p := flat_map (fun row => combine (outputs T p (fst row)) (snd row)) (data T).
Definition errors T p := map (fun pair => fst pair - snd pair) (on_data T p).

Definition regular T p := jacobian_has_rank (errors T) p (equation_count T).

Definition data_are_distinct_in T (inputs : list R -> Prop) :=
  NoDup (map fst (data T)) /\ List.Forall inputs (map fst (data T)).

(* Weights are good if they satisfy the constraint at all inputs. *)
Definition has_inductive_bias T (good : list R -> Prop) :=
  forall p, length p = weight_count T -> allowed T p -> good p.

(* Gradient descent. Coquelicot's Derive is total, so each theorem also says `has_gradient`. *)

Definition squared_loss T p := fold_right Rplus 0 (map (fun e => e ^ 2) (errors T p)) / 2.

Definition has_gradient T :=
  forall p, length p = weight_count T -> forall j, (j < length p)%nat ->
    ex_derive (fun t => squared_loss T (with_item p j t)) (item p j).

Definition descent_step T eta p :=
  map (fun j => item p j - eta * Derive (fun t => squared_loss T (with_item p j t)) (item p j)) (seq 0 (length p)).

Fixpoint run T eta start k := match k with O => start | S k => descent_step T eta (run T eta start k) end.

Definition converges_to (points : nat -> list R) (limit : list R) :=
  (forall k, length (points k) = length limit) /\ forall j, is_lim_seq (fun k => item (points k) j) (item limit j).
